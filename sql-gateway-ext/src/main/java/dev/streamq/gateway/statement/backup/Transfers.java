package dev.streamq.gateway.statement.backup;

import static java.util.Objects.requireNonNull;

import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.gateway.statement.Services;
import dev.streamq.gateway.status.DaemonThreads;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.flink.util.function.FunctionWithException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the backups and restores that {@code streamq} asks for. */
public final class Transfers implements AutoCloseable {
  public static final String BACKUP_PATH = "/streamq/backup";
  public static final String RESTORE_PATH = "/streamq/restore";
  public static final String STATE_PATH = "/streamq/transfer";

  private static final Logger LOG = LoggerFactory.getLogger(Transfers.class);
  private static final int REMEMBERED = 100;

  /** With no {@code queries}, it is about all. {@code stopped} is for a restore. */
  public record Request(String location, List<String> queries, boolean stopped) {
    public Request {
      requireNonNull(location, "location");
      queries = List.copyOf(queries);
    }
  }

  /** Asks how far one is. */
  public record Question(String id) {}

  private final Services services;

  /** One at a time, so that two never write to one directory. */
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(new DaemonThreads("streamq-backup"));

  private final Deque<Transfer> recent = new ConcurrentLinkedDeque<>();

  public Transfers(Services services) {
    this.services = services;
  }

  public Transfer.State backUp(Request request) {
    return begin(
        transfer -> new Backup(services, request.location(), transfer).run(request.queries()));
  }

  /** The queries' events name {@code author}. */
  public Transfer.State restore(Request request, @Nullable String author) {
    return begin(
        transfer ->
            new Restore(services.by(author), request.location(), transfer)
                .run(request.queries(), request.stopped()));
  }

  public Transfer.State stateOf(Question question) {
    return recent.stream()
        .map(Transfer::state)
        .filter(state -> state.id().equals(question.id()))
        .findFirst()
        .orElseThrow(
            () ->
                new StreamQException(
                    StreamQException.Code.NOT_FOUND,
                    "The gateway no longer knows this backup or restore; it may have restarted. A backup is complete only if it has a file SHA256SUMS, and a restore creates all of its queries or none."));
  }

  private Transfer.State begin(
      FunctionWithException<Transfer, List<String>, InterruptedException> work) {
    Transfer transfer = new Transfer();
    transfer.doing(
        recent.stream().allMatch(other -> other.state().hasEnded())
            ? ""
            : "Waiting for another backup or restore");
    recent.add(transfer);
    recent.removeIf(old -> recent.size() > REMEMBERED && old.state().hasEnded());
    thread.execute(() -> run(transfer, work));
    return transfer.state();
  }

  private static void run(
      Transfer transfer, FunctionWithException<Transfer, List<String>, InterruptedException> work) {
    try {
      List<String> report = work.apply(transfer);
      LOG.info(report.get(report.size() - 1));
      transfer.end(report, null);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      transfer.end(null, "The gateway is stopping.");
    } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
      LOG.warn("A backup or restore has failed", e);
      transfer.end(null, Failures.describe(e));
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
