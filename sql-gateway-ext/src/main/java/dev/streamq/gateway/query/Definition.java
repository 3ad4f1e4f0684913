package dev.streamq.gateway.query;

import dev.streamq.error.StreamQException;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.yql.plan.QueryPlan;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A revision's text, options and plan. The last two stay in their stored form until they are
 * needed.
 */
public record Definition(String body, String optionsJson, String planJson, Instant createdAt) {
  /** Stands in for one that is not there. It cannot be read. */
  public static final Definition MISSING = new Definition("", "", "", Instant.EPOCH);

  public QueryOptions options() {
    return QueryOptions.fromJson(optionsJson);
  }

  public QueryPlan plan() {
    return QueryPlan.fromJson(planJson);
  }

  /** Empty if the stored options are damaged, or are from a later release. */
  public Optional<QueryOptions> readableOptions() {
    return readable(this::options);
  }

  /** Empty if the stored plan is damaged, or is from a later release. */
  public Optional<QueryPlan> readablePlan() {
    return readable(this::plan);
  }

  private static <T> Optional<T> readable(Supplier<T> stored) {
    try {
      return Optional.of(stored.get());
    } catch (StreamQException e) {
      return Optional.empty();
    }
  }
}
