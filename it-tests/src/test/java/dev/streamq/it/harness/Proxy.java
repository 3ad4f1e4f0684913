package dev.streamq.it.harness;

import dev.streamq.standalone.embedded.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.apache.flink.util.IOUtils;

/** Passes connections on to another port of loopback, and can cut or delay them. */
public final class Proxy implements AutoCloseable {
  /** Reads what is to be passed on next, or returns null at the end. */
  @FunctionalInterface
  interface Relay {
    byte[] next(InputStream from) throws IOException;
  }

  /** The two directions of one connection. */
  record Connection(Relay requests, Relay answers) {}

  private final int target;
  private final Supplier<Connection> connections;
  private final ServerSocket server;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile boolean cut;
  private volatile long delayMillis;

  public Proxy(int target) {
    this(target, () -> new Connection(unchanged(), unchanged()));
  }

  Proxy(int target, Supplier<Connection> connections) {
    this.connections = connections;
    this.target = target;
    server =
        Workspace.unchecked(
            () -> new ServerSocket(Ports.free(), 200, InetAddress.getByName(Ports.HOST)));
    threads.execute(this::accept);
  }

  public int port() {
    return server.getLocalPort();
  }

  /** Breaks all connections, and any new one, until {@link #heal}. */
  public void cut() {
    cut = true;
    sockets.forEach(IOUtils::closeQuietly);
  }

  public void delay(long millis) {
    delayMillis = millis;
  }

  public void heal() {
    cut = false;
    delayMillis = 0;
  }

  private void accept() {
    while (!server.isClosed()) {
      Socket client = null;
      try {
        client = server.accept();
        Socket near = client;
        Socket far = new Socket(Ports.HOST, target);
        sockets.addAll(List.of(near, far));
        Connection connection = connections.get();
        threads.execute(() -> pass(near, far, connection.requests()));
        threads.execute(() -> pass(far, near, connection.answers()));
      } catch (IOException e) {
        IOUtils.closeQuietly(client);
      }
    }
  }

  private static Relay unchanged() {
    byte[] buffer = new byte[1 << 16];
    return from -> {
      int count = from.read(buffer);
      return count < 0 ? null : Arrays.copyOf(buffer, count);
    };
  }

  private void pass(Socket from, Socket to, Relay relay) {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      for (byte[] bytes; !cut && (bytes = relay.next(from.getInputStream())) != null; ) {
        if (delayMillis > 0) {
          Thread.sleep(delayMillis);
        }
        to.getOutputStream().write(bytes);
      }
    } catch (IOException | InterruptedException expected) {
      // Either end may go away, which ends the connection for the other too.
    } finally {
      sockets.remove(from);
    }
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(server);
    cut();
    threads.shutdownNow();
  }
}
