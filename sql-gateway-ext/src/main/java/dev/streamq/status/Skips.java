package dev.streamq.status;

import static java.util.stream.Collectors.joining;

import dev.streamq.checkpoint.Progress;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.connector.source.split.SkippedRange;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** What a query has passed over, for its note and its metrics. */
public final class Skips {
  static final Skips NONE = new Skips(Map.of());

  private static final int MAX_RANGES_NAMED = 5;

  private final Map<SkippedRange.Kind, List<Skip>> byKind;

  private Skips(Map<SkippedRange.Kind, List<Skip>> byKind) {
    this.byKind = byKind;
  }

  static Skips of(Progress progress) {
    Map<SkippedRange.Kind, List<Skip>> byKind = new EnumMap<>(SkippedRange.Kind.class);
    for (PartitionSplit split : progress.partitions()) {
      for (SkippedRange range : split.skipped()) {
        byKind
            .computeIfAbsent(range.kind(), kind -> new ArrayList<>())
            .add(new Skip(split.partition(), range));
      }
    }
    return new Skips(byKind);
  }

  /**
   * By the name of each kind. Those that have not occurred are there too, so that the first one
   * shows as a rise.
   */
  public Map<String, Long> counts() {
    Map<String, Long> counts = new LinkedHashMap<>();
    for (SkippedRange.Kind kind : SkippedRange.Kind.values()) {
      counts.put(kind.name().toLowerCase(Locale.ROOT), count(kind));
    }
    return counts;
  }

  List<String> notes() {
    return byKind.entrySet().stream()
        .map(kind -> headline(kind.getKey(), count(kind.getKey())) + places(kind.getValue()))
        .toList();
  }

  private long count(SkippedRange.Kind kind) {
    return byKind.getOrDefault(kind, List.of()).stream()
        .mapToLong(skip -> skip.range().count())
        .sum();
  }

  private static String headline(SkippedRange.Kind kind, long count) {
    return switch (kind) {
      case EXPIRED -> "Data loss: " + count + " offsets expired before they were read";
      case TOPIC_RECREATED ->
          "Data loss: the topic was created again, and whatever the old one held from here on is gone";
      case TRUNCATED -> "Data loss: the broker's log was cut back";
      case UNDECODABLE, BAD_ROW, LATE -> "Skipped " + count + " messages that could not be decoded";
      case TOMBSTONE -> "Skipped " + count + " tombstones, which the format cannot express";
    };
  }

  private static String places(List<Skip> skips) {
    return skips.stream()
        .sorted(Comparator.comparingLong((Skip skip) -> skip.range().atMillis()).reversed())
        .limit(MAX_RANGES_NAMED)
        .map(
            skip ->
                skip.partition().topic()
                    + " partition "
                    + skip.partition().partition()
                    + " offsets "
                    + skip.range().firstOffset()
                    + " to "
                    + skip.range().lastOffset())
        .collect(
            joining(
                "; ",
                " (",
                skips.size() > MAX_RANGES_NAMED
                    ? "; and " + (skips.size() - MAX_RANGES_NAMED) + " earlier ranges)."
                    : ")."));
  }

  private record Skip(TopicPartition partition, SkippedRange range) {}
}
