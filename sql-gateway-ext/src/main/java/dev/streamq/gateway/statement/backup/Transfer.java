package dev.streamq.gateway.statement.backup;

import dev.streamq.job.state.checkpoint.SnapshotCopy;
import dev.streamq.yql.ast.Quoting;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One backup or restore, which goes on whether or not anyone asks how far it is. */
public final class Transfer {
  private static final long KIB = 1 << 10;
  private static final long MIB = 1 << 20;

  /**
   * How far it is. It has ended once it has a report or an error.
   *
   * @param done with {@code total}, the bytes of the query that is being copied
   */
  public record State(
      String id,
      String doing,
      long done,
      long total,
      @Nullable List<String> report,
      @Nullable String error) {
    public boolean hasEnded() {
      return report != null || error != null;
    }
  }

  private final String id = UUID.randomUUID().toString();
  private volatile State state = new State(id, "", 0, 0, null, null);

  State state() {
    return state;
  }

  void doing(String what) {
    state = new State(id, what, 0, 0, null, null);
  }

  SnapshotCopy.Listener listener(String query) {
    String what = "Copying " + Quoting.name(query);
    doing(what);
    return (done, total) -> state = new State(id, what, done, total, null, null);
  }

  void end(@Nullable List<String> report, @Nullable String error) {
    state = new State(id, "", 0, 0, report, error);
  }

  public static String size(long bytes) {
    return bytes < MIB
        ? String.format(Locale.ROOT, "%.1f KiB", (double) bytes / KIB)
        : String.format(Locale.ROOT, "%,.1f MiB", (double) bytes / MIB);
  }

  static String counts(int queries, int dataSources, int catalogObjects) {
    return "Queries: "
        + queries
        + ", data sources: "
        + dataSources
        + ", objects of the catalog: "
        + catalogObjects
        + ".";
  }
}
