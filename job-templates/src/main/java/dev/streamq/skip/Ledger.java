package dev.streamq.skip;

import dev.streamq.connector.source.split.SkippedRange;
import dev.streamq.connector.source.split.SkippedRanges;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The account of what a job's operators pass over, in bounded room. */
final class Ledger {
  static final int MAX_CAUSES = 256;

  private record Place(@Nullable String topic, int partition) {}

  private final Map<Place, SkippedRanges> skips = new LinkedHashMap<>();
  private final Map<Place, SkippedRanges> earlier = new LinkedHashMap<>();
  private final Set<Integer> causes;
  private final Set<Integer> ownCauses;
  private long nextResult;

  Ledger(SkipRecord stored) {
    stored.skips().forEach(skip -> add(skips, skip));
    stored.earlier().forEach(skip -> add(earlier, skip));
    causes = new LinkedHashSet<>(stored.causes());
    ownCauses = new LinkedHashSet<>(stored.ownCauses());
    nextResult =
        stored.skips().stream()
            .filter(skip -> skip.topic() == null)
            .mapToLong(skip -> skip.range().lastOffset())
            .max()
            .orElse(0);
  }

  void add(@Nullable String topic, Rejection rejection, long now) {
    // Results have no offsets. With a gap between their numbers, each keeps its own reason.
    nextResult += topic == null ? 2 : 0;
    long offset = topic == null ? nextResult : rejection.offset();
    add(
        skips,
        new Skip(
            topic,
            rejection.partition(),
            new SkippedRange(rejection.kind(), offset, offset, 1, now, rejection.describe())));
    if (rejection.kind() != SkippedRange.Kind.LATE && ownCauses.size() < MAX_CAUSES) {
      ownCauses.add(rejection.cause());
    }
  }

  /**
   * Whether an earlier generation reported this replayed row. A merged range does not say which of
   * its messages were bad, so there the row must also have failed in a way seen before.
   */
  boolean hasReported(@Nullable String topic, Rejection rejection) {
    SkippedRanges ranges = earlier.get(new Place(topic, rejection.partition()));
    if (ranges == null) {
      return false;
    }
    boolean familiar = causes.contains(rejection.cause());
    return topic == null
        ? familiar
        : ranges.list().stream()
            .anyMatch(
                range ->
                    range.contains(rejection.offset())
                        && (familiar
                            || range.count() == range.lastOffset() - range.firstOffset() + 1));
  }

  SkipRecord stored() {
    return new SkipRecord(list(skips), list(earlier), List.copyOf(causes), List.copyOf(ownCauses));
  }

  private static void add(Map<Place, SkippedRanges> into, Skip skip) {
    into.computeIfAbsent(new Place(skip.topic(), skip.partition()), place -> new SkippedRanges())
        .add(skip.range());
  }

  private static List<Skip> list(Map<Place, SkippedRanges> ranges) {
    return ranges.entrySet().stream()
        .flatMap(
            entry ->
                entry.getValue().list().stream()
                    .map(
                        range ->
                            new Skip(entry.getKey().topic(), entry.getKey().partition(), range)))
        .toList();
  }
}
