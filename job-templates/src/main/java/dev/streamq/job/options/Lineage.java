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
 * @param replays whether a warm-up first builds its state from earlier messages
 * @param outputFrom if given, it writes the results from this time on, and not those that the
 *     generation before it left unwritten
 * @param predecessors by a read's uid, the earlier reads whose offsets it takes over; a read with
 *     no entry takes over from all earlier reads of its topics
 * @param starts by a read's uid, the {@link OffsetList} at which it starts topics that no earlier
 *     read had
 * @param whole whether the replay was promised all messages that it needs, and must fail if some
 *     are gone
 * @param storedUids by the uid of a YQL window that KEEP_STATE gave another's state, the uid under
 *     which that is stored
 */
public record Lineage(
    int generation,
    @Nullable ReadFrom readFrom,
    boolean replays,
    @Nullable Long outputFrom,
    Map<String, List<String>> predecessors,
    @JsonSetter(nulls = Nulls.AS_EMPTY) @JsonInclude(JsonInclude.Include.NON_EMPTY)
        Map<String, String> starts,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean whole,
    @JsonSetter(nulls = Nulls.AS_EMPTY) @JsonInclude(JsonInclude.Include.NON_EMPTY)
        Map<String, String> storedUids) {
  public Lineage {
    starts = Map.copyOf(starts);
    predecessors = Map.copyOf(predecessors);
    storedUids = Map.copyOf(storedUids);
  }

  public Lineage(
      int generation, @Nullable ReadFrom readFrom, boolean replays, @Nullable Long outputFrom) {
    this(generation, readFrom, replays, outputFrom, Map.of(), Map.of(), false, Map.of());
  }

  public Lineage(int generation, @Nullable ReadFrom readFrom) {
    this(generation, readFrom, false, null);
  }

  public Lineage replaying(boolean promised) {
    return new Lineage(
        generation, readFrom, true, outputFrom, predecessors, starts, promised, storedUids);
  }

  public Lineage withPredecessors(Map<String, List<String>> reads) {
    return new Lineage(generation, readFrom, replays, outputFrom, reads, starts, whole, storedUids);
  }

  public Lineage withStarts(Map<String, String> offsets) {
    return new Lineage(
        generation, readFrom, replays, outputFrom, predecessors, offsets, whole, storedUids);
  }

  public Lineage withStoredUids(Map<String, String> uids) {
    return new Lineage(
        generation, readFrom, replays, outputFrom, predecessors, starts, whole, uids);
  }

  public String storedUidOf(String window) {
    return storedUids.getOrDefault(window, window);
  }

  /** Whether its state has yet to be built. */
  public boolean needsWarmUp(Started started) {
    return replays && started.generation() != generation;
  }
}
