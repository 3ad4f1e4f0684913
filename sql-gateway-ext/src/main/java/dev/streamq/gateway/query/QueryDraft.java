package dev.streamq.gateway.query;

import dev.streamq.job.options.Started;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link Query} while it is being edited. Its fields are those of the query's three parts. */
public final class QueryDraft {
  public Query.Fate fate;
  public Revision revision;
  public @Nullable Revision settled;
  public @Nullable String rejection;
  public int restartRequests;
  public List<String> recordsToSkip;

  public @Nullable Revision upcoming;
  public Redrives redrives;
  public int warmUps;
  public @Nullable WarmUp warmUp;
  public Started started;
  public int attempts;
  public @Nullable Job job;
  public @Nullable OpenTransactions transactions;

  public @Nullable Halt halt;
  public int restarts;
  public int failures;
  public long retryAt;
  private @Nullable String lastError;
  public @Nullable String badRecord;
  public @Nullable String possibleLoss;
  public @Nullable String wentBack;

  QueryDraft(Query query) {
    fate = query.intent().fate();
    revision = query.intent().revision();
    settled = query.intent().settled();
    rejection = query.intent().rejection();
    restartRequests = query.intent().restartRequests();
    recordsToSkip = query.intent().recordsToSkip();

    upcoming = query.intent().upcoming();
    redrives = query.intent().redrives();
    warmUps = query.execution().warmUps();
    warmUp = query.warmUp();
    started = query.execution().started();
    attempts = query.execution().attempts();
    job = query.execution().job();
    transactions = query.execution().transactions();

    halt = query.trouble().halt();
    restarts = query.trouble().restarts();
    failures = query.trouble().failures();
    retryAt = query.trouble().retryAt();
    lastError = query.trouble().lastError();
    badRecord = query.trouble().badRecord();
    possibleLoss = query.trouble().possibleLoss();
    wentBack = query.trouble().wentBack();
  }

  /** Sets the last error, and forgets the bad record that the previous error was about. */
  public void error(@Nullable String message) {
    lastError = message;
    badRecord = null;
  }

  /** Ends the back-off, because something has changed that may cure the failures so far. */
  public void retryNow() {
    failures = 0;
    retryAt = 0;
  }

  Intent intent() {
    return new Intent(
        fate, revision, settled, rejection, restartRequests, recordsToSkip, upcoming, redrives);
  }

  Execution execution() {
    return new Execution(started, attempts, job, transactions, warmUps, warmUp);
  }

  Trouble trouble() {
    return new Trouble(
        halt, restarts, failures, retryAt, lastError, badRecord, possibleLoss, wentBack);
  }
}
