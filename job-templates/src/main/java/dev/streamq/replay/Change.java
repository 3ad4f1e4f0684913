package dev.streamq.replay;

import dev.streamq.error.StreamQException;
import dev.streamq.plan.Lineage;

/** What a CREATE or ALTER does to a query's state, and the lineage that the query then has. */
public record Change(Verdict verdict, String reason, Lineage lineage) {
  static Change losing(String loss, Lineage lineage) {
    return new Change(Verdict.NEEDS_FORCE, "This change would lose state: " + loss + ".", lineage);
  }

  /** Throws if state would be lost without {@code force}. */
  public void requireAccepted(boolean force) {
    if (verdict == Verdict.NEEDS_FORCE && !force) {
      throw new StreamQException(
          StreamQException.Code.CONFLICT, reason + " To accept that, add the option FORCE = TRUE.");
    }
  }
}
