package dev.streamq.gateway.query;

import org.jspecify.annotations.Nullable;

/**
 * The jobs that build a revision's state from earlier messages, and write nothing. Each takes one
 * step, to the newest snapshot of the generation before.
 *
 * @param job that of the step which is being taken
 * @param last whether that step began after the generation before had ended
 * @param ready whether the last step has arrived
 * @param began when the first step was recorded
 * @param messages how many the first step reads
 * @param stepBegan when the latest step was recorded
 * @param stepMillis how long the step before it took, or 0
 * @param failures counts those in a row that have brought no progress
 * @param rejection why the revision is to be given up
 */
public record WarmUp(
    int revision,
    int generation,
    @Nullable Job job,
    boolean last,
    boolean ready,
    long began,
    long messages,
    long stepBegan,
    long stepMillis,
    int failures,
    long retryAt,
    @Nullable String rejection) {
  public static WarmUp of(Revision revision, long now) {
    return new WarmUp(
        revision.number(), revision.generation(), null, false, false, now, 0, now, 0, 0, 0, null);
  }

  /** {@code toRead} is 0 unless the step starts afresh. */
  public WarmUp stepping(Job step, boolean isLast, long toRead) {
    return new WarmUp(
        revision,
        generation,
        step,
        isLast,
        false,
        began,
        Math.max(messages, toRead),
        step.since(),
        stepMillis,
        failures,
        0,
        null);
  }

  public WarmUp withJob(@Nullable Job other) {
    return new WarmUp(
        revision,
        generation,
        other,
        last,
        ready,
        began,
        messages,
        stepBegan,
        stepMillis,
        failures,
        retryAt,
        rejection);
  }

  public WarmUp arrived(long now) {
    return new WarmUp(
        revision,
        generation,
        null,
        last,
        last,
        began,
        messages,
        stepBegan,
        now - stepBegan,
        0,
        0,
        rejection);
  }

  public WarmUp retrying(int failuresInARow, long at) {
    return new WarmUp(
        revision,
        generation,
        job,
        last,
        ready,
        began,
        messages,
        stepBegan,
        stepMillis,
        failuresInARow,
        at,
        rejection);
  }

  /** One that no revision wants, so that it is ended and a new one begins. */
  public WarmUp obsolete() {
    return new WarmUp(
        0, generation, job, last, false, began, messages, stepBegan, stepMillis, 0, 0, null);
  }

  public WarmUp rejected(String reason) {
    return new WarmUp(
        revision,
        generation,
        job,
        last,
        ready,
        began,
        messages,
        stepBegan,
        stepMillis,
        failures,
        retryAt,
        reason);
  }
}
