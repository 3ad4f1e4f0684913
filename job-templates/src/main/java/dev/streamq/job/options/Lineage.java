package dev.streamq.job.options;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which state a revision runs on. Revisions of one generation restore one another's checkpoints. A
 * new generation starts with empty operators, at {@code readFrom} or else at the offsets of the
 * generation before it.
 *
 * @param replays whether it first reads again what its windows need
 * @param outputFrom if given, it writes the windows that end at or after this time, and not those
 *     that the generation before it left open
 * @param predecessors by a read's uid, the earlier reads whose offsets it takes over; a read with
 *     no entry takes over from all earlier reads of its topics
 * @param starts by a read's uid, the {@link OffsetList} at which it starts topics that no earlier
 *     read had
 */
public record Lineage(
    int generation,
    @Nullable ReadFrom readFrom,
    boolean replays,
    @Nullable Long outputFrom,
    Map<String, List<String>> predecessors,
    @JsonSetter(nulls = Nulls.AS_EMPTY) @JsonInclude(JsonInclude.Include.NON_EMPTY)
        Map<String, String> starts) {
  public Lineage {
    starts = Map.copyOf(starts);
    predecessors = Map.copyOf(predecessors);
  }

  public Lineage(
      int generation, @Nullable ReadFrom readFrom, boolean replays, @Nullable Long outputFrom) {
    this(generation, readFrom, replays, outputFrom, Map.of(), Map.of());
  }

  public Lineage(int generation, @Nullable ReadFrom readFrom) {
    this(generation, readFrom, false, null);
  }

  public Lineage replaying() {
    return new Lineage(generation, readFrom, true, outputFrom, predecessors, starts);
  }

  public Lineage withPredecessors(Map<String, List<String>> reads) {
    return new Lineage(generation, readFrom, replays, outputFrom, reads, starts);
  }

  public Lineage withStarts(Map<String, String> offsets) {
    return new Lineage(generation, readFrom, replays, outputFrom, predecessors, offsets);
  }
}
