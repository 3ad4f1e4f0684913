package dev.streamq.job.state.handover;

/**
 * What a user can do about a change that would lose state. The advice depends on whether the change
 * came from a statement, from {@code flink run} or from a folder.
 */
public enum Advice {
  STATEMENT(
      "create the new one under another name",
      "To rebuild the state in place, which writes the output again, use ALTER with READ_FROM and FORCE = TRUE. To go on without the state, add FORCE = TRUE."),
  FLINK_RUN(
      "run the new one under another name and --state-dir",
      "To go on without the state, add FORCE = TRUE for one run."),
  FOLDER("add the new one under another name", "To go on without the state, add --force."),
  STATE_FROM(
      "create the new one without STATE_FROM",
      "To start the copy without that state, add FORCE = TRUE. The original keeps its own.");

  /** Appended to the error of a statement that needs a checkpoint which is missing. */
  public static final String IF_CHECKPOINT_IS_MISSING =
      " Try again when the files are back. If they are gone for good, give up the query's state with READ_FROM and FORCE = TRUE.";

  private final String secondQuery;
  private final String lossyAdvice;

  Advice(String secondQuery, String lossyAdvice) {
    this.secondQuery = secondQuery;
    this.lossyAdvice = lossyAdvice;
  }

  /** Names the way that loses nothing first, and then the ways that discard state. */
  String advice(boolean rewinds) {
    if (rewinds && this == STATEMENT) {
      return "To lose nothing, leave this query as it is and create a second one with that READ_FROM; or give OUTPUT_FROM instead, which rebuilds the state. To discard the state, add FORCE = TRUE.";
    }
    return "To lose nothing, "
        + (this == STATE_FROM ? "" : "leave this query as it is and ")
        + secondQuery
        + ", with a READ_FROM or OUTPUT_FROM early enough to build its state. "
        + lossyAdvice;
  }
}
