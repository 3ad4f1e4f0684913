package dev.streamq.it.harness;

import static dev.streamq.it.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.ScalarFunction;

/** Users' functions. */
public final class Functions {
  private Functions() {}

  /** Adds an exclamation mark. */
  public static final class Shout extends ScalarFunction {
    public String eval(String text) {
      return text + "!";
    }
  }

  /** Compiles, and then keeps its job from starting. */
  public static final class FailsToOpen extends ScalarFunction {
    public static final String MESSAGE = "The lookup service is not set up";

    @Override
    public void open(FunctionContext context) {
      throw new IllegalStateException(MESSAGE);
    }

    public String eval(String text) {
      return text;
    }
  }

  /** Fails as the client of a service does while that is down. */
  public static final class Unreachable extends ScalarFunction {
    public String eval(String text) throws IOException {
      throw new ConnectException("Connection refused");
    }
  }

  /** Fails as in an outage, the first time that this JVM gives it a text. */
  public static final class FailsOnce extends ScalarFunction {
    private static final Set<String> SEEN = ConcurrentHashMap.newKeySet();

    public String eval(String text) throws IOException {
      if (SEEN.add(text)) {
        throw new ConnectException("Connection refused");
      }
      return text;
    }
  }

  /** Gives its text back, but only while it is open. */
  public static final class Held extends ScalarFunction {
    private static volatile CountDownLatch open = new CountDownLatch(0);

    public static void hold() {
      open = new CountDownLatch(1);
    }

    public static void release() {
      open.countDown();
    }

    public String eval(String text) throws InterruptedException {
      open.await();
      return text;
    }
  }

  /** Returns its argument, once there is no {@link Hold} on it. */
  public static final class HeldByValue extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    public String eval(String value) throws InterruptedException {
      Hold hold = Hold.ALL.get(value);
      if (hold != null) {
        hold.reached.countDown();
        hold.released.await();
      }
      return value;
    }
  }

  /** Keeps its task from ending while the file exists that its first argument names. */
  public static final class HeldAtEnd extends ScalarFunction {
    private static final long serialVersionUID = 1L;
    private String file;

    public String eval(String file, String value) {
      this.file = file;
      return value;
    }

    @Override
    public void close() throws InterruptedException {
      while (file != null && Files.exists(Path.of(file))) {
        Thread.sleep(50);
      }
    }
  }

  /** Holds up the task that calls {@link HeldByValue} with a value, in this JVM. */
  public static final class Hold implements AutoCloseable {
    private static final Map<String, Hold> ALL = new ConcurrentHashMap<>();
    private final CountDownLatch reached = new CountDownLatch(1);
    private final CountDownLatch released = new CountDownLatch(1);

    public Hold(String value) {
      ALL.put(value, this);
    }

    public void awaitReached() {
      eventually(() -> assertThat(reached.getCount()).isZero());
    }

    @Override
    public void close() {
      released.countDown();
    }
  }
}
