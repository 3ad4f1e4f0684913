package dev.streamq.connector.source.enumerator;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.eventtime.WatermarkAlignmentParams;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.messages.Acknowledge;
import org.apache.flink.runtime.metrics.groups.InternalOperatorCoordinatorMetricGroup;
import org.apache.flink.runtime.operators.coordination.CoordinatorStoreImpl;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.apache.flink.runtime.source.coordinator.SourceCoordinatorProvider;
import org.apache.flink.runtime.source.event.SourceEventWrapper;
import org.junit.jupiter.api.Test;

class ReaderEventsTest {
  @Test
  void flinkIsToldThatTheEventMayBeLost() throws Exception {
    CompletableFuture<SplitEnumeratorContext<?>> context = new CompletableFuture<>();
    NumberSequenceSource source =
        new NumberSequenceSource(1, 1) {
          private static final long serialVersionUID = 1L;

          @Override
          public SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>>
              createEnumerator(SplitEnumeratorContext<NumberSequenceSplit> given) {
            context.complete(given);
            return super.createEnumerator(given);
          }
        };
    Task task = new Task(new CompletableFuture<>());
    SourceEvent event = new SourceEvent() {};
    OperatorCoordinator coordinator =
        new SourceCoordinatorProvider<>(
                "numbers",
                new OperatorID(),
                source,
                1,
                WatermarkAlignmentParams.WATERMARK_ALIGNMENT_DISABLED,
                null)
            .getCoordinator(jobOf(task));
    try {
      coordinator.start();
      coordinator.executionAttemptReady(0, 0, task);

      SplitEnumeratorContext<?> given = context.get();
      given.runInCoordinatorThread(() -> ReaderEvents.send(given, 0, event));

      assertThat(task.received().get(1, TimeUnit.MINUTES))
          .matches(OperatorEvent::isLossTolerant)
          .isInstanceOfSatisfying(
              SourceEventWrapper.class, sent -> assertThat(sent.getSourceEvent()).isSameAs(event));
    } finally {
      coordinator.close();
    }
  }

  private static OperatorCoordinator.Context jobOf(Task task) {
    ClassLoader loader = ReaderEventsTest.class.getClassLoader();
    return (OperatorCoordinator.Context)
        Proxy.newProxyInstance(
            loader,
            new Class<?>[] {OperatorCoordinator.Context.class},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "getJobID" -> new JobID();
                  case "currentParallelism" -> 1;
                  case "metricGroup" ->
                      new InternalOperatorCoordinatorMetricGroup(new UnregisteredMetricsGroup());
                  case "getUserCodeClassloader" -> loader;
                  case "getCoordinatorStore" -> new CoordinatorStoreImpl();
                  case "isConcurrentExecutionAttemptsSupported" -> false;
                  case "failJob" -> task.received().completeExceptionally((Throwable) arguments[0]);
                  default -> null;
                });
  }

  private record Task(CompletableFuture<OperatorEvent> received)
      implements OperatorCoordinator.SubtaskGateway {
    @Override
    public CompletableFuture<Acknowledge> sendEvent(OperatorEvent event) {
      received.complete(event);
      return CompletableFuture.completedFuture(Acknowledge.get());
    }

    @Override
    public ExecutionAttemptID getExecution() {
      return ExecutionAttemptID.randomId();
    }

    @Override
    public int getSubtask() {
      return 0;
    }
  }
}
