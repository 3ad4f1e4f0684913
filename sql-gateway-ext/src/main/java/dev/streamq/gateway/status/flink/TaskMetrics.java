package dev.streamq.gateway.status.flink;

import static java.util.stream.Collectors.toMap;

import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.runtime.format.UnmatchedRows;
import dev.streamq.runtime.guard.SinkGuard;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;
import org.apache.kafka.common.TopicPartition;

/**
 * One subtask's metrics at one moment. This is the one place that knows their names.
 *
 * @param vertex the id of its chain of operators
 * @param values by name, which starts with the operator's name unless it is the task's own
 */
public record TaskMetrics(String vertex, String name, int subtask, Map<String, Double> values) {
  private static final String BUSY = "accumulateBusyTimeMs";
  private static final String IDLE = "accumulateIdleTimeMs";
  private static final String BLOCKED = "accumulateBackPressuredTimeMs";
  private static final Pattern READ = Pattern.compile("Source_[^.]*\\.numRecordsIn");
  private static final Pattern WRITTEN =
      Pattern.compile("(?:[^.]*_Writer|Sink_[^.]*)\\.numRecordsIn");
  private static final String PRODUCER = ".KafkaProducer.";
  private static final Pattern THROTTLED =
      Pattern.compile(".*\\.KafkaProducer\\.produce-throttle-time-avg");
  private static final Pattern QUEUED =
      Pattern.compile(".*\\.KafkaProducer\\.record-queue-time-avg");
  private static final Pattern BUFFER_FULL =
      Pattern.compile(".*\\.KafkaProducer\\.waiting-threads");
  private static final Pattern SPLIT = Pattern.compile(".*\\.split\\.[^.]*\\.(?:eventTime|idle)");
  private static final Pattern SINK_BUSY = Pattern.compile("[^.]*\\." + SinkGuard.BUSY_METRIC);
  private static final Pattern UNMATCHED =
      Pattern.compile("Source_[^.]*\\.decoder\\." + UnmatchedRows.METRIC);
  private static final double LONG_WAIT_MILLIS = 1000;

  static boolean isWanted(String metric) {
    return List.of(BUSY, IDLE, BLOCKED).contains(metric)
        || Stream.of(READ, WRITTEN, THROTTLED, QUEUED, BUFFER_FULL, SPLIT, SINK_BUSY, UNMATCHED)
            .anyMatch(name -> name.matcher(metric).matches());
  }

  /** The id of the chain that starts with the operator that has this uid, as each source does. */
  public static String vertexOf(String uid) {
    return HexFormat.of().formatHex(StreamGraphHasherV2.generateUserSpecifiedHash(uid));
  }

  /**
   * How long the task had run when these values were taken, or 0 until it runs. It serves as their
   * timestamp, since Flink serves metrics from a cache of unknown age.
   */
  public double uptimeMillis() {
    return values.containsKey(BUSY)
        ? busyMillis() + values.getOrDefault(IDLE, 0.0) + values.getOrDefault(BLOCKED, 0.0)
        : 0;
  }

  /** Includes the time for which a sink in this task made it wait. */
  public double busyMillis() {
    return values.getOrDefault(BUSY, 0.0);
  }

  public double messagesRead() {
    return matching(READ).sum();
  }

  /** Empty unless it reads a topic. See {@link UnmatchedRows}. */
  DoubleStream unmatchedRows() {
    return matching(UNMATCHED);
  }

  /** The names of the values that count the rows given to its sinks. */
  Stream<String> sinks() {
    return values.keySet().stream().filter(WRITTEN.asMatchPredicate());
  }

  /**
   * Whether one of {@link #sinks} is for the topic or table. Flink has replaced some signs in its
   * name.
   */
  static boolean writesTo(String sink, String name) {
    return sink.matches(
        "(?s)(?:Sink__)?"
            + Pattern.quote(name.replaceAll("[ .:,]", "_"))
            + "(?:\\[[0-9]+])?(?:__Writer)?\\.numRecordsIn");
  }

  /** How long each sink that is not on Kafka has made the task wait, by its name. */
  Map<String, Double> sinkMillis() {
    return values.entrySet().stream()
        .filter(metric -> SINK_BUSY.matcher(metric.getKey()).matches())
        .collect(
            toMap(
                metric ->
                    metric
                        .getKey()
                        .replaceFirst("(?:__Writer)?\\.[^.]*$", "")
                        .replaceFirst("^Sink__", ""),
                Map.Entry::getValue,
                Double::sum));
  }

  /** The names of the sinks whose Kafka producers have lately had to wait for their brokers. */
  public Stream<String> waitingSinks() {
    return values.entrySet().stream()
        .filter(metric -> showsWaiting(metric.getKey(), metric.getValue()))
        .map(
            metric ->
                metric
                    .getKey()
                    .substring(0, metric.getKey().indexOf(PRODUCER))
                    .replaceFirst("__Writer$", ""));
  }

  private static boolean showsWaiting(String metric, double value) {
    return BUFFER_FULL.matcher(metric).matches()
        ? value > 0
        : (THROTTLED.matcher(metric).matches() || QUEUED.matcher(metric).matches())
            && value >= LONG_WAIT_MILLIS;
  }

  /** The clocks of the partitions that it reads, by {@link #splitName}. */
  public Map<String, LiveJob.Clock> splits() {
    Map<String, Map<String, Double>> bySplit = new HashMap<>();
    values.forEach(
        (metric, value) -> {
          if (SPLIT.matcher(metric).matches()) {
            String[] parts = metric.split("\\.", 0);
            bySplit
                .computeIfAbsent(parts[2], split -> new HashMap<>())
                .put(parts[parts.length - 1], value);
          }
        });
    Map<String, LiveJob.Clock> clocks = new HashMap<>();
    bySplit.forEach(
        (split, own) ->
            clocks.put(
                split,
                new LiveJob.Clock(
                    own.getOrDefault("eventTime", Double.NEGATIVE_INFINITY).longValue(),
                    own.getOrDefault("idle", 0.0) > 0)));
    return clocks;
  }

  /** Flink replaces the dots in a metric's scope. */
  public static String splitName(TopicPartition partition) {
    return PartitionSplit.idOf(partition).replace('.', '_');
  }

  private DoubleStream matching(Pattern metric) {
    return values.entrySet().stream()
        .filter(entry -> metric.matcher(entry.getKey()).matches())
        .mapToDouble(Map.Entry::getValue);
  }
}
