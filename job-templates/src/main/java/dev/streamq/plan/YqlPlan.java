package dev.streamq.plan;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;

/** A YQL body as a tree of operators for each INSERT. */
public record YqlPlan(List<Output> outputs) implements PlanBody {
  /** Sends the rows of {@code input} to one of the plan's writes. */
  public record Output(Relation input, int write) {}

  /** A stream of rows. */
  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "operator")
  @JsonSubTypes(@JsonSubTypes.Type(value = RawScan.class, name = "raw-scan"))
  public sealed interface Relation {}

  /** Whole messages, each with the partition and offset that it came from. */
  public record RawScan(int read) implements Relation {}

  @Override
  public Object stateIdentity() {
    return outputs;
  }
}
