package dev.streamq.query;

import dev.streamq.error.StreamQException;
import dev.streamq.plan.QueryOptions;
import dev.streamq.plan.QueryPlan;
import java.time.Instant;
import java.util.Optional;

/**
 * A revision's text, options and plan. The last two stay in their stored form until they are
 * needed.
 */
public record Definition(String body, String optionsJson, String planJson, Instant createdAt) {
  public QueryOptions options() {
    return QueryOptions.fromJson(optionsJson);
  }

  public QueryPlan plan() {
    return QueryPlan.fromJson(planJson);
  }

  /** Empty if the stored plan is damaged, or is from a later release. */
  public Optional<QueryPlan> readablePlan() {
    try {
      return Optional.of(plan());
    } catch (StreamQException e) {
      return Optional.empty();
    }
  }
}
