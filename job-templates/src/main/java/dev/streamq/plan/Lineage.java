package dev.streamq.plan;

import org.jspecify.annotations.Nullable;

/**
 * Which state a revision runs on. Revisions of one generation restore one another's checkpoints. A
 * new generation starts with empty operators, at {@code readFrom} or else at the offsets of the
 * generation before it.
 *
 * @param replays whether it first reads again what its windows need
 * @param outputFrom if given, it writes the windows that end at or after this time, and not those
 *     that the generation before it left open
 */
public record Lineage(
    int generation, @Nullable ReadFrom readFrom, boolean replays, @Nullable Long outputFrom) {
  public Lineage(int generation, @Nullable ReadFrom readFrom) {
    this(generation, readFrom, false, null);
  }
}
