package dev.streamq.job.options;

import com.fasterxml.jackson.annotation.JsonInclude;

/**
 * The generation in which a query last ran, and whether it took checkpoints. Nothing else outside
 * the state directory records that checkpoints exist, so this is what tells a lost checkpoint from
 * a first start.
 *
 * @param revision the one that last ran, or 0 if that is not known. The one with the generation's
 *     number then has the same state.
 */
public record Started(
    int generation,
    boolean checkpointed,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int revision) {
  public static final Started NEVER = new Started(0, false);

  public Started(int generation, boolean checkpointed) {
    this(generation, checkpointed, 0);
  }

  /** The revision to whose plan the newest snapshot belongs. */
  public int revisionOfState() {
    return Math.max(generation, revision);
  }
}
