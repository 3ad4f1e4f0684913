package dev.streamq.connector.sink;

import dev.streamq.connector.transaction.SealedTransaction;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessageTypeInfo;

/** How a committer tells its writer that a transaction is committed. It works within one JVM. */
final class CommitSignals {
  /** {@code byOwnProducer} is false if the writer's producer does not know of the commit. */
  record Signal(SealedTransaction transaction, boolean byOwnProducer) {}

  /**
   * By the transactions that wait for their commits. An attempt of a task can overlap with the one
   * before and have the same number, so nothing here goes by tasks.
   */
  private static final Map<SealedTransaction, Receiver> WAITING = new ConcurrentHashMap<>();

  private CommitSignals() {}

  /** Has Flink run each committer in the same slot as its writer. */
  static void keepTogether(Transformation<?> committer, String prefix) {
    for (Transformation<?> step = committer;
        step.getOutputType() instanceof CommittableMessageTypeInfo
            && step.getCoLocationGroupKey() == null;
        step = step.getInputs().get(0)) {
      step.setCoLocationGroupKey(prefix);
    }
  }

  /** Nobody hears of a transaction whose writer has ended. */
  static void send(Signal signal) {
    Receiver writer = WAITING.remove(signal.transaction());
    if (writer != null) {
      writer.signals.add(signal);
    }
  }

  /** The writer's end. */
  static final class Receiver implements AutoCloseable {
    private final Queue<Signal> signals = new ConcurrentLinkedQueue<>();

    void expect(SealedTransaction transaction) {
      WAITING.put(transaction, this);
    }

    void drain(Consumer<Signal> handler) {
      for (Signal signal = signals.poll(); signal != null; signal = signals.poll()) {
        handler.accept(signal);
      }
    }

    @Override
    public void close() {
      WAITING.values().removeIf(this::equals);
    }
  }
}
