package dev.streamq.gateway.status;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Finds the partition that keeps a query's windows from closing. */
final class WatermarkDelays {
  /**
   * Some partition is always the slowest. One that turns idle after the default 5 s is not worth a
   * note.
   */
  static final Duration MIN_DELAY_TO_REPORT = Duration.ofSeconds(8);

  private final Map<String, Suspect> byJob = new ConcurrentHashMap<>();

  /**
   * A note on the partition that holds the watermark back, once it has done so for a while. Call
   * this regularly, since it measures that time between calls.
   */
  Optional<String> note(
      String jobId, List<WindowInput> windows, List<PartitionStatus> partitions, Instant now) {
    HoldUp found =
        windows.stream()
            .flatMap(window -> find(window, partitions).stream())
            .findFirst()
            .orElse(null);
    if (found == null) {
      byJob.remove(jobId);
      return Optional.empty();
    }
    Suspect suspect =
        byJob.merge(
            jobId,
            new Suspect(found.slowest().read(), found.slowest().partition(), now),
            (known, fresh) ->
                known.read() == fresh.read() && known.partition().equals(fresh.partition())
                    ? known
                    : fresh);
    return suspect.since().plus(MIN_DELAY_TO_REPORT).isAfter(now)
        ? Optional.empty()
        : Optional.of(found.words());
  }

  void keepOnly(Set<String> jobIds) {
    byJob.keySet().retainAll(jobIds);
  }

  /**
   * The slowest partition that is not idle, if another has passed the end of a window that it has
   * not.
   */
  private static Optional<HoldUp> find(WindowInput window, List<PartitionStatus> partitions) {
    List<PartitionStatus> inputs =
        partitions.stream().filter(row -> window.reads().contains(row.read())).toList();
    Comparator<PartitionStatus> byTime = Comparator.comparingLong(WatermarkDelays::time);
    PartitionStatus slowest =
        inputs.stream().filter(row -> Boolean.FALSE.equals(row.idle())).min(byTime).orElse(null);
    PartitionStatus fastest = inputs.stream().max(byTime).orElse(null);
    return slowest != null
            && fastest != null
            && Math.floorDiv(time(slowest), window.hop())
                < Math.floorDiv(time(fastest), window.hop())
        ? Optional.of(new HoldUp(slowest, fastest))
        : Optional.empty();
  }

  private static long time(PartitionStatus row) {
    return requireNonNullElse(row.eventTime(), Long.MIN_VALUE);
  }

  private record Suspect(int read, TopicPartition partition, Instant since) {}

  private record HoldUp(PartitionStatus slowest, PartitionStatus fastest) {
    String words() {
      Long lag = slowest.lag();
      String where =
          slowest.eventTime() == null
              ? "it has had no row with a time"
              : "it is at "
                  + slowest.watermark()
                  + ", "
                  + Spans.about(Duration.ofMillis(time(fastest) - time(slowest)))
                  + " behind "
                  + fastest.place();
      String why = describeLag(lag);
      return "The watermark is held back by " + slowest.place() + ": " + where + why;
    }

    private static String describeLag(@Nullable Long lag) {
      if (lag == null) {
        return ".";
      }
      return lag > 0
          ? ", and its lag is " + lag + "."
          : ". It has nothing to read, and its idle timeout is turned off or has not passed.";
    }
  }
}
