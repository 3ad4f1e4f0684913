package dev.streamq.gateway.statement.change;

import static java.util.Objects.requireNonNull;

import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.statement.backup.SavedQuery;
import dev.streamq.job.options.GivenOptions;
import dev.streamq.job.options.Lineage;
import dev.streamq.job.options.Started;
import dev.streamq.job.state.fit.NodeIds;
import dev.streamq.job.state.fit.StateFit;
import dev.streamq.yql.plan.QueryPlan;
import org.jspecify.annotations.Nullable;

/**
 * The plan and the state against which a change is judged, and the new plan with the ids that it
 * then needs.
 *
 * @param from null if the stored plan cannot be read
 */
record Basis(Lineage lineage, @Nullable QueryPlan from, QueryPlan to) {
  static Basis of(
      Query query, SavedQuery saved, @Nullable QueryPlan old, QueryPlan plan, GivenOptions given) {
    Basis current =
        new Basis(
            query.revision().lineage(),
            old,
            given.keepsState() ? NodeIds.byShape(old, plan) : plan);
    Started started = query.execution().started();
    Lineage pending = current.lineage();
    if (!pending.needsWarmUp(started)
        || !started.checkpointed()
        || pending.readFrom() != null
        || pending.outputFrom() != null
        || given.movesStart()) {
      return current;
    }
    // A stopped query whose replay has not run yet still has the state of the body before.
    return saved
        .startedPlan()
        .map(
            ran ->
                new Basis(
                    new Lineage(started.generation(), null),
                    ran,
                    given.keepsState() ? NodeIds.byShape(ran, plan) : NodeIds.byMeaning(ran, plan)))
        .filter(
            earlier ->
                given.keepsState() || StateFit.fits(requireNonNull(earlier.from()), earlier.to()))
        .filter(
            earlier ->
                saved
                    .checkpoints()
                    .progress(started.generation())
                    .filter(
                        last ->
                            last.statefulUids()
                                .containsAll(requireNonNull(earlier.from()).windowUids()))
                    .isPresent())
        .orElse(current);
  }
}
