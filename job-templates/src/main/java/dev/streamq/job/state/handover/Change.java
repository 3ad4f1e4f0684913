package dev.streamq.job.state.handover;

import dev.streamq.error.StreamQException;
import dev.streamq.job.options.Lineage;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a CREATE or ALTER does to a query's state, and the lineage that the query then has.
 *
 * @param finding the reason for the verdict; under NEEDS_FORCE, a clause that names the loss
 * @param remarks sentences about what else the statement does or leaves undone
 */
public record Change(Verdict verdict, String finding, List<String> remarks, Lineage lineage) {

  public Change(Verdict verdict, String finding, Lineage lineage) {
    this(verdict, finding, List.of(), lineage);
  }

  public static Change losing(String loss, Lineage lineage) {
    return new Change(Verdict.NEEDS_FORCE, loss, lineage);
  }

  public Change remarking(List<String> more) {
    return new Change(
        verdict, finding, Stream.concat(remarks.stream(), more.stream()).toList(), lineage);
  }

  public Change withLineage(Lineage next) {
    return new Change(verdict, finding, remarks, next);
  }

  public boolean losesState() {
    return verdict == Verdict.NEEDS_FORCE;
  }

  /** What would happen. */
  public String reason() {
    return withRemarks(losesState() ? "This change would lose state: " + finding + "." : finding);
  }

  /** What has happened, once the change is made. */
  public String outcome() {
    return withRemarks(losesState() ? "FORCE discarded state: " + finding + "." : finding);
  }

  /** The reason, followed by advice if the change would lose state. */
  public String reasonAnd(Advice advice) {
    return losesState() ? reason() + " " + advice.advice(lineage.readFrom() != null) : reason();
  }

  /** Throws if state would be lost without {@code force}. */
  public void requireAccepted(boolean force, Advice advice) {
    if (losesState() && !force) {
      throw new StreamQException(StreamQException.Code.CONFLICT, reasonAnd(advice));
    }
  }

  private String withRemarks(String first) {
    return remarks.isEmpty() ? first : first + " " + String.join(" ", remarks);
  }
}
