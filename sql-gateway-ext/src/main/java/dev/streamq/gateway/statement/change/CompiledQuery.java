package dev.streamq.gateway.statement.change;

import dev.streamq.gateway.query.Definition;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.yql.plan.QueryPlan;
import java.time.Instant;
import java.util.Optional;

/** A body's text with its options and its plan, before they are stored. */
record CompiledQuery(String body, QueryOptions options, QueryPlan plan) {

  /** Empty if the stored options or plan cannot be read. */
  static Optional<CompiledQuery> of(Definition stored) {
    return stored
        .readableOptions()
        .flatMap(
            options ->
                stored.readablePlan().map(plan -> new CompiledQuery(stored.body(), options, plan)));
  }

  Definition definition(Instant now) {
    return new Definition(body, options.toJson(), plan.toJson(), now);
  }

  /** The options, whether a statement gave them or a session's settings did. */
  QueryOptions effectiveOptions() {
    return options.withSettingsOf(plan);
  }

  boolean hasPlanOf(CompiledQuery other) {
    return plan.isSameAs(other.plan);
  }

  boolean makesSameJobAs(CompiledQuery other) {
    return hasPlanOf(other)
        && effectiveOptions().forJob().equals(other.effectiveOptions().forJob());
  }

  boolean saysSameAs(CompiledQuery other) {
    return body.equals(other.body) && effectiveOptions().equals(other.effectiveOptions());
  }
}
