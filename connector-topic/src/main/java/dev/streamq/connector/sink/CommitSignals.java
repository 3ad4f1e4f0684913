package dev.streamq.connector.sink;

import dev.streamq.connector.transaction.SealedTransaction;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.connector.kafka.sink.internal.BackchannelFactory;
import org.apache.flink.connector.kafka.sink.internal.ReadableBackchannel;
import org.apache.flink.connector.kafka.sink.internal.WritableBackchannel;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessageTypeInfo;

/** How a committer tells its writer that a transaction is committed. It works within one JVM. */
final class CommitSignals {
  /** {@code byOwnProducer} is false if the writer's producer does not know of the commit. */
  record Signal(SealedTransaction transaction, boolean byOwnProducer) {}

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

  /**
   * A new JobManager counts a task's attempts from 0 again, so an attempt that has yet to end may
   * hold the channel. That passes, and must not count as a fault of the query.
   */
  private static <T> T claim(Supplier<T> end) {
    try {
      return end.get();
    } catch (IllegalStateException e) {
      throw new UncheckedIOException(
          new IOException(
              "Another writer with these transactional ids still runs on this TaskManager. It is the task's last attempt, or a sink with the same prefix."));
    }
  }

  /** The committer's end. */
  static final class Sender implements AutoCloseable {
    private final WritableBackchannel<Signal> channel;

    Sender(String prefix, TaskInfo task) {
      channel =
          claim(
              () ->
                  BackchannelFactory.getInstance()
                      .getWritableBackchannel(
                          task.getIndexOfThisSubtask(), task.getAttemptNumber(), prefix));
    }

    void send(Signal signal) {
      channel.send(signal);
    }

    @Override
    public void close() {
      channel.close();
    }
  }

  /** The writer's end. */
  static final class Receiver implements AutoCloseable {
    private final ReadableBackchannel<Signal> channel;

    Receiver(String prefix, TaskInfo task) {
      channel =
          claim(
              () ->
                  BackchannelFactory.getInstance()
                      .getReadableBackchannel(
                          task.getIndexOfThisSubtask(), task.getAttemptNumber(), prefix));
    }

    void drain(Consumer<Signal> handler) {
      for (Signal signal = channel.poll(); signal != null; signal = channel.poll()) {
        handler.accept(signal);
      }
    }

    @Override
    public void close() {
      channel.close();
    }
  }
}
