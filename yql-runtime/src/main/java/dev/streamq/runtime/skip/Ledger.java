package dev.streamq.runtime.skip;

import dev.streamq.connector.source.split.SkippedRange;
import dev.streamq.connector.source.split.SkippedRanges;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Records the rows that a job's operators skip, as a bounded number of offset ranges. */
final class Ledger {
  static final int MAX_CAUSES = 256;

  private record Place(@Nullable Input input, int partition) {
    Skip skip(SkippedRange range) {
      return input == null
          ? new Skip(null, null, partition, range)
          : new Skip(input.topic(), input.id(), partition, range);
    }
  }

  /**
   * Partial windows are kept apart from skipped window results, because their ranges hold times and
   * those of the results hold sequence numbers.
   */
  private static final Place PARTIAL = new Place(null, -1);

  private final Map<Place, SkippedRanges> skips = new LinkedHashMap<>();
  private final Map<Place, SkippedRanges> earlier = new LinkedHashMap<>();
  private final Set<Integer> causes;
  private final Set<Integer> ownCauses;
  private long nextResult;

  Ledger(SkipRecord stored, List<Input> inputs) {
    stored.skips().forEach(skip -> rangesAt(skips, placeOf(skip, inputs)).add(skip.range()));
    stored.earlier().forEach(skip -> rangesAt(earlier, placeOf(skip, inputs)).add(skip.range()));
    causes = new LinkedHashSet<>(stored.causes());
    ownCauses = new LinkedHashSet<>(stored.ownCauses());
    nextResult =
        stored.skips().stream()
            .filter(skip -> skip.topic() == null && skip.partition() != PARTIAL.partition())
            .mapToLong(skip -> skip.range().lastOffset())
            .max()
            .orElse(0);
  }

  /**
   * A range whose topic id is incomplete is assigned to an input if exactly one input matches it.
   */
  private static Place placeOf(Skip skip, List<Input> inputs) {
    String topic = skip.topic();
    if (topic == null) {
      return new Place(null, skip.partition());
    }
    List<Input> possible =
        inputs.stream().filter(input -> input.mayBe(topic, skip.id())).distinct().toList();
    return new Place(
        possible.size() == 1 ? possible.get(0) : new Input(topic, skip.id().text()),
        skip.partition());
  }

  void addPartial(Rejection window, long now) {
    rangesAt(skips, PARTIAL)
        .add(new SkippedRange(window.kind(), window.offset(), window.lastOffset(), 0, now));
  }

  void add(@Nullable Input topic, Rejection rejection, long now) {
    // Window results have no offsets, so they are numbered. Counting in twos keeps their ranges
    // from merging, so each result keeps its own reason.
    nextResult += topic == null ? 2 : 0;
    long offset = topic == null ? nextResult : rejection.offset();
    rangesAt(skips, new Place(topic, rejection.partition()))
        .add(new SkippedRange(rejection.kind(), offset, offset, 1, now, rejection.describe()));
    if (rejection.kind() != SkippedRange.Kind.LATE && ownCauses.size() < MAX_CAUSES) {
      ownCauses.add(rejection.cause());
    }
  }

  /**
   * Whether an earlier generation reported this replayed row. A merged range does not say which of
   * its messages were bad, so a row in such a range counts as reported only if its cause of failure
   * was also seen before.
   */
  boolean hasReported(@Nullable Input topic, Rejection rejection) {
    SkippedRanges ranges = earlier.get(new Place(topic, rejection.partition()));
    if (ranges == null) {
      return false;
    }
    boolean isLate = rejection.kind() == SkippedRange.Kind.LATE;
    boolean knownCause = isLate || causes.contains(rejection.cause());
    return topic == null
        ? knownCause
        : ranges.list().stream()
            .filter(range -> isLate || range.kind() != SkippedRange.Kind.LATE)
            .anyMatch(
                range ->
                    range.contains(rejection.offset())
                        && (knownCause
                            || range.count() == range.lastOffset() - range.firstOffset() + 1));
  }

  SkipRecord stored() {
    return new SkipRecord(list(skips), list(earlier), List.copyOf(causes), List.copyOf(ownCauses));
  }

  private static SkippedRanges rangesAt(Map<Place, SkippedRanges> all, Place place) {
    return all.computeIfAbsent(place, first -> new SkippedRanges());
  }

  private static List<Skip> list(Map<Place, SkippedRanges> ranges) {
    return ranges.entrySet().stream()
        .flatMap(entry -> entry.getValue().list().stream().map(range -> entry.getKey().skip(range)))
        .toList();
  }
}
