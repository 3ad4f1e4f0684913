package dev.streamq.gateway.status.flink;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** One subtask's recent metrics, from which come the values that need two readings. */
final class TaskTrend {
  /**
   * Flink adds up idle time in steps of up to 5 s, so over a shorter span an idle task can look
   * busy.
   */
  private static final double SPAN_MILLIS = 8000;

  private static final double SATURATED = 0.9;

  /** Oldest first. Only the first is a whole span older than the last. */
  private final List<TaskMetrics> readings = new ArrayList<>();

  TaskTrend(TaskMetrics first) {
    readings.add(first);
  }

  void add(TaskMetrics reading) {
    double elapsed = reading.uptimeMillis() - latest().uptimeMillis();
    if (elapsed < 0
        || reading.messagesRead() < latest().messagesRead()
        || latest().uptimeMillis() == 0) {
      // The task has restarted, and counts from zero.
      readings.clear();
    } else if (elapsed == 0) {
      readings.remove(readings.size() - 1);
    }
    readings.add(reading);
    while (readings.size() > 2
        && reading.uptimeMillis() - readings.get(1).uptimeMillis() >= SPAN_MILLIS) {
      readings.remove(0);
    }
  }

  TaskMetrics latest() {
    return readings.get(readings.size() - 1);
  }

  boolean hasRates() {
    return readings.size() > 1;
  }

  /** Per second, over the whole span, so that input which comes in batches shows no gaps. */
  double rate(ToDoubleFunction<TaskMetrics> counter) {
    TaskMetrics before = readings.get(0);
    return 1000
        * Math.max(0, counter.applyAsDouble(latest()) - counter.applyAsDouble(before))
        / (latest().uptimeMillis() - before.uptimeMillis());
  }

  boolean isSaturated() {
    double span = latest().uptimeMillis() - readings.get(0).uptimeMillis();
    return span >= SPAN_MILLIS
        && latest().busyMillis() - readings.get(0).busyMillis() >= SATURATED * span;
  }

  /** The sinks that have taken most of the task's time. */
  Stream<String> slowSinks() {
    double span = latest().uptimeMillis() - readings.get(0).uptimeMillis();
    Map<String, Double> before = readings.get(0).sinkMillis();
    return latest().sinkMillis().entrySet().stream()
        .filter(
            sink ->
                span >= SPAN_MILLIS
                    && sink.getValue() - before.getOrDefault(sink.getKey(), sink.getValue())
                        >= span / 2)
        .map(Map.Entry::getKey);
  }

  Map<LiveJob.Split, LiveJob.Clock> clocks() {
    Map<LiveJob.Split, LiveJob.Clock> clocks = new HashMap<>();
    latest()
        .splits()
        .forEach((split, clock) -> clocks.put(new LiveJob.Split(latest().vertex(), split), clock));
    return clocks;
  }
}
