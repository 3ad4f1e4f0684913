package dev.streamq.gateway.query;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.streamq.job.options.Lineage;
import dev.streamq.job.options.Started;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A query's record in the registry. Statements and the reconciler both change it, each by
 * compare-and-set on {@code version}.
 */
public record Query(
    String id, String name, long version, Intent intent, Execution execution, Trouble trouble) {

  /** Whether the query has been dropped. */
  public enum Fate {
    KEPT,
    DROPPING,
    /**
     * Its job, files and name are gone. Only its transactions remain to be committed or aborted.
     */
    DROPPED
  }

  public Query {
    requireNonNull(intent, "intent");
    requireNonNull(execution, "execution");
    requireNonNull(trouble, "trouble");
  }

  public static Query create(String id, String name, Revision first) {
    return new Query(id, name, 1, Intent.first(first), Execution.NONE, Trouble.NONE);
  }

  /**
   * Stands in for a record that cannot be read. It claims a checkpoint that cannot be found, so it
   * never starts empty.
   */
  public static Query unreadable(
      String id, String name, long version, int revision, String reason) {
    Revision unknown =
        new Revision(revision, new Lineage(revision, null), true, true, false, List.of());
    return new Query(id, name, version, Intent.first(unknown), Execution.NONE, Trouble.NONE)
        .edit(
            next -> {
              next.settled = unknown;
              next.started = new Started(Integer.MAX_VALUE, true);
              next.attempts = (int) version;
              next.halt = new Halt(Halt.Reason.FAILED, revision);
              next.error(reason + " Drop the query and create it again.");
            });
  }

  /** The revision that is to run now. It may not have been applied yet. */
  public Revision revision() {
    return intent.revision();
  }

  public @Nullable Job job() {
    return execution.job();
  }

  public @Nullable WarmUp warmUp() {
    return execution.warmUp();
  }

  /** The one that the latest statement asked for. */
  public Revision latestRevision() {
    return requireNonNullElse(intent.upcoming(), revision());
  }

  /** The number of that revision, unless it has been applied. */
  public @Nullable Integer pendingRevision() {
    return isPending() || intent.upcoming() != null ? latestRevision().number() : null;
  }

  /** A number that neither a revision nor the files of a warm-up have. */
  public int nextRevision() {
    return 1 + Math.max(latestRevision().number(), warmUp() == null ? 0 : warmUp().revision());
  }

  /** The revision for which there is to be a warm-up, until its own job has started. */
  public @Nullable Revision warmingRevision() {
    if (intent.upcoming() != null) {
      return isKept() ? intent.upcoming() : null;
    }
    return shouldRun() && revision().lineage().needsWarmUp(execution.started()) ? revision() : null;
  }

  /** That revision, as long as another statement can take its place. */
  public @Nullable Revision replayingRevision() {
    Revision warming = warmingRevision();
    return warming == null
            || pendingRevision() == null
            || (job() != null && job().revision().number() == warming.number())
        ? null
        : warming;
  }

  /** Whether a CREATE OR REPLACE or an ALTER need not wait for the one before. */
  public boolean takesStatements() {
    return isKept() && (!isPending() || replayingRevision() != null);
  }

  /**
   * This version of the record as a further statement sees it: a replay is only upcoming, even if
   * the job before it has been stopped.
   */
  public Query beforeReplay() {
    Revision settled = intent.settled();
    if (!isPending() || settled == null) {
      return this;
    }
    return new Query(
        id,
        name,
        version,
        new Intent(
            intent.fate(),
            settled,
            settled,
            null,
            intent.restartRequests(),
            intent.recordsToSkip(),
            revision(),
            intent.redrives()),
        execution,
        trouble);
  }

  /**
   * The next version, with a statement's revision. One that needs a replay is only upcoming, if the
   * job before it can go on meanwhile.
   */
  public Query asking(Revision wanted) {
    Started started = execution.started();
    boolean beside =
        wanted.run()
            && wanted.lineage().needsWarmUp(started)
            && wanted.lineage().readFrom() == null
            && shouldRun()
            && !isPending()
            && started.checkpointed()
            && started.generation() == revision().generation();
    return edit(
        next -> {
          next.revision = beside ? next.revision : wanted;
          next.upcoming = beside ? wanted : null;
          next.retryNow();
        });
  }

  /** The next version, in which the pending revision is gone or is to be undone. */
  public Query cancellingChange(String reason) {
    return edit(
        next -> {
          next.rejection = next.upcoming == null ? reason : next.rejection;
          next.upcoming = null;
        });
  }

  /** The ids of the jobs that are on record. */
  public List<String> jobIds() {
    return Stream.of(job(), warmUp() == null ? null : warmUp().job())
        .filter(Objects::nonNull)
        .map(Job::id)
        .toList();
  }

  public boolean isKept() {
    return intent.fate() == Fate.KEPT;
  }

  /** Whether a CREATE or ALTER has been recorded, and has been neither applied nor undone. */
  public boolean isPending() {
    Revision settled = intent.settled();
    return settled == null || settled.number() != revision().number();
  }

  /** Null unless the present revision has completed or failed for good. */
  public Halt.@Nullable Reason haltReason() {
    Halt halt = trouble.halt();
    return halt != null && halt.revision() == revision().number() ? halt.reason() : null;
  }

  public boolean shouldRun() {
    return isKept() && revision().run() && intent.rejection() == null && haltReason() == null;
  }

  /**
   * The next version, under another name. Its job is to restart, since the job's own name and its
   * dead letters carry the query's.
   */
  public Query renamed(String newName) {
    Query next = edit(draft -> draft.restartRequests++);
    return new Query(id, newName, next.version, next.intent, next.execution, next.trouble);
  }

  /**
   * Whether the newest snapshot is sure to be that of the revision that was last applied. It is not
   * while another revision may be about to go on from it.
   */
  public boolean hasSettledState() {
    return isKept()
        && intent.settled() != null
        && !(isPending() && revision().generation() == execution.started().generation());
  }

  /**
   * Whether every snapshot that the query has taken since that version of its record belongs to it.
   */
  public boolean hasStateOf(Query earlier) {
    return hasSettledState()
        && Objects.equals(intent.settled(), earlier.intent.settled())
        && execution.started().equals(earlier.execution.started())
        && intent.redrives().equals(earlier.intent.redrives());
  }

  /** The record of another query, which has what this one has applied, and no job. */
  public Query copiedAs(String newId, String newName) {
    Revision settled = requireNonNull(intent.settled());
    Halt halt = trouble.halt();
    return create(newId, newName, settled)
        .edit(
            next -> {
              next.settled = settled;
              next.started = execution.started();
              next.recordsToSkip = intent.recordsToSkip();
              next.redrives = intent.redrives();
              if (halt != null && halt.revision() == settled.number()) {
                next.halt = halt;
                next.error(trouble.lastError());
                next.badRecord = trouble.badRecord();
              }
            });
  }

  /** The next version of this record. */
  public Query edit(Consumer<QueryDraft> change) {
    QueryDraft next = new QueryDraft(this);
    change.accept(next);
    return new Query(id, name, version + 1, next.intent(), next.execution(), next.trouble());
  }
}
