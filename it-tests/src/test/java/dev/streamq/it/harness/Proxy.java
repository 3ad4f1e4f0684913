package dev.streamq.it.harness;

import dev.streamq.standalone.embedded.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.flink.util.IOUtils;

/** Passes connections on to another port of loopback, and can cut or delay them. */
public final class Proxy implements AutoCloseable {
  private final int target;
  private final ServerSocket server;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile boolean cut;
  private volatile long delayMillis;

  public Proxy(int target) {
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
        threads.execute(() -> pass(near, far));
        threads.execute(() -> pass(far, near));
      } catch (IOException e) {
        IOUtils.closeQuietly(client);
      }
    }
  }

  private void pass(Socket from, Socket to) {
    byte[] buffer = new byte[1 << 16];
    try (from;
        to) {
      to.setTcpNoDelay(true);
      for (int count; !cut && (count = from.getInputStream().read(buffer)) >= 0; ) {
        if (delayMillis > 0) {
          Thread.sleep(delayMillis);
        }
        to.getOutputStream().write(buffer, 0, count);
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
