package dev.streamq.gateway.query;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What statements have asked of a query.
 *
 * @param revision the revision that the latest statement asked for
 * @param settled the last revision that was applied, to which a failed change goes back; null until
 *     the first has been applied
 * @param rejection why {@code revision} cannot start, while it is being undone
 * @param restartRequests rises when the job must be built again, as after a change to a data source
 * @param recordsToSkip the bad records that SKIP BAD RECORD has named, oldest first
 * @param upcoming a later revision, whose state is being built while {@code revision} runs
 */
public record Intent(
    Query.Fate fate,
    Revision revision,
    @Nullable Revision settled,
    @Nullable String rejection,
    int restartRequests,
    List<String> recordsToSkip,
    @Nullable Revision upcoming,
    Redrives redrives) {
  public Intent {
    requireNonNull(fate, "fate");
    requireNonNull(revision, "revision");
    recordsToSkip = List.copyOf(recordsToSkip);
    requireNonNull(redrives, "redrives");
  }

  static Intent first(Revision revision) {
    return new Intent(Query.Fate.KEPT, revision, null, null, 0, List.of(), null, Redrives.NONE);
  }
}
