package dev.streamq.it.harness;

import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.util.function.ThrowingConsumer;

/** Separate processes on which queries run, and what can go wrong with them. */
public interface TestBed extends AutoCloseable {
  /**
   * {@code strike} returns when the fault is over. The system may take longer to recover. Only
   * faults of different targets may overlap.
   */
  record Fault(String name, String target, ThrowingConsumer<Random, Exception> strike) {
    Fault(String name, ThrowingConsumer<Random, Exception> strike) {
      this(name, "the system", strike);
    }
  }

  String kafkaAddress();

  Flink flink();

  /** Runs a script in a session of its own, since any session may have died with its gateway. */
  List<Map<String, String>> run(String script);

  List<Fault> faults();

  /**
   * Starts the processes that have ended by themselves, as a supervisor would. Returns their names.
   */
  default List<String> revive() {
    return List.of();
  }

  /** All that is below the state directory. */
  List<?> stateFiles();

  @Override
  void close();

  /** One pause in four outlasts the heartbeat and request timeouts. */
  static long pauseMillis(Random random) {
    return random.nextInt(4) == 0 ? 12_000 : random.nextInt(3000);
  }

  static void pause(Child child, Random random) throws InterruptedException {
    child.signal("STOP");
    Thread.sleep(pauseMillis(random));
    child.signal("CONT");
  }
}
