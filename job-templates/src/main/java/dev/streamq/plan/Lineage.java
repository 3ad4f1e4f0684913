package dev.streamq.plan;

import dev.streamq.error.StreamQException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Which state a revision runs on. Revisions of one generation restore one another's checkpoints. A
 * new generation starts with empty operators, at {@code readFrom} or else at the offsets of the
 * generation before it.
 */
public record Lineage(int generation, @Nullable ReadFrom readFrom) {

  /**
   * The lineage after a change; throws if that would discard state and is not forced.
   *
   * @param from null if the stored plan cannot be read
   * @param newGeneration the number to use if the state cannot be kept
   */
  public Lineage after(
      Started started,
      @Nullable QueryPlan from,
      QueryPlan to,
      GivenOptions given,
      int newGeneration) {
    if (given.readFrom() == null && from != null && to.fitsStateOf(from)) {
      return this;
    }
    boolean applied = started.generation() == generation;
    if (applied && started.checkpointed() && !given.force()) {
      loss(from, to, given)
          .ifPresent(
              reason -> {
                throw new StreamQException(
                    StreamQException.Code.CONFLICT,
                    "This change would lose state: "
                        + reason
                        + ". To accept that, add the option FORCE = TRUE.");
              });
    }
    return new Lineage(
        newGeneration, given.readFrom() != null || applied ? given.readFrom() : readFrom);
  }

  private static Optional<String> loss(@Nullable QueryPlan from, QueryPlan to, GivenOptions given) {
    if (from == null) {
      return Optional.of("the stored plan cannot be read, so its state fits no other");
    }
    if (to.checkpointsDisabled()) {
      return Optional.of(
          "without checkpoints the query keeps nothing, not even offsets, over a restart");
    }
    if (from.stateHolders().isEmpty()) {
      return Optional.empty();
    }
    String holders = String.join(", ", from.stateHolders());
    return Optional.of(
        given.readFrom() == null
            ? "the plan differs, so the offsets can be kept but not the state of " + holders
            : "READ_FROM empties the state of " + holders);
  }
}
