package dev.streamq.standalone.shell;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** Waits for a query's pending revision, and shows how far its replay is. */
final class ReplayBar {
  private static final Duration POLL = Duration.ofMillis(500);
  private static final int WIDTH = 30;

  /** In a log, a line is added this often. On a terminal, one line is redrawn. */
  static final Duration BETWEEN_LINES = Duration.ofSeconds(10);

  private final PrintWriter out;
  private final boolean redraws = CommandLine.Help.Ansi.AUTO.enabled();
  private final long began = System.nanoTime();
  private long total;
  private long shownAt;

  ReplayBar(PrintWriter out) {
    this.out = out;
  }

  /** Returns the query's row once nothing is pending; empty if the query is gone. */
  Optional<Map<String, @Nullable String>> await(GatewaySession session, String name)
      throws InterruptedException {
    while (true) {
      Optional<Map<String, @Nullable String>> row =
          session.query("SHOW STREAMING QUERIES").stream()
              .filter(query -> name.equals(query.get("name")))
              .findFirst();
      if (row.map(query -> query.get("pending_revision")).isEmpty()) {
        out.print(total == 0 ? "" : System.lineSeparator() + "  ");
        return row;
      }
      row.map(query -> query.get("replay_remaining")).map(Long::valueOf).ifPresent(this::show);
      Thread.sleep(POLL.toMillis());
    }
  }

  private void show(long remaining) {
    long now = System.nanoTime();
    boolean first = total == 0;
    total = Math.max(total, remaining);
    if (total > 0 && (first || redraws || now - shownAt >= BETWEEN_LINES.toNanos())) {
      shownAt = now;
      out.printf(
          "%s  %-80s",
          redraws && !first ? "\r" : System.lineSeparator(),
          text(remaining, total, Duration.ofNanos(now - began)));
      out.flush();
    }
  }

  static String bar(long done, long total) {
    int filled = (int) (WIDTH * Math.min(done, total) / total);
    return "[" + "#".repeat(filled) + "-".repeat(WIDTH - filled) + "]";
  }

  static String text(long remaining, long total, Duration elapsed) {
    long done = total - remaining;

    return String.format(
        Locale.ROOT,
        "%s %,d messages left%s",
        bar(done, total),
        remaining,
        done == 0
            ? ""
            : ", about " + (long) Math.ceil(elapsed.toMillis() / 1000.0 * remaining / done) + " s");
  }
}
