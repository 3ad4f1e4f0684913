package dev.streamq.connector.source.enumerator;

import java.lang.reflect.Method;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.apache.flink.runtime.source.coordinator.SourceCoordinatorContext;
import org.apache.flink.runtime.source.event.SourceEventWrapper;

/**
 * Sends events that only a running reader needs. Flink fails a task for an ordinary event that
 * arrives as the task ends, and reports that in place of the task's own failure.
 */
final class ReaderEvents {
  private ReaderEvents() {}

  static void send(SplitEnumeratorContext<?> context, int reader, SourceEvent event) {
    if (!(context instanceof SourceCoordinatorContext<?>)) {
      // A source that wraps ours, such as Flink's hybrid source, has a context of its own.
      context.sendEventToSourceReader(reader, event);
      return;
    }
    try {
      Method send =
          SourceCoordinatorContext.class.getDeclaredMethod(
              "sendEventToSourceOperatorIfTaskReady", int.class, OperatorEvent.class);
      send.setAccessible(true);
      send.invoke(context, reader, new LossTolerant(event));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot send an event to reader " + reader, e);
    }
  }

  private static final class LossTolerant extends SourceEventWrapper {
    private static final long serialVersionUID = 1L;

    LossTolerant(SourceEvent event) {
      super(event);
    }

    @Override
    public boolean isLossTolerant() {
      return true;
    }
  }
}
