package dev.streamq.standalone.shell;

import dev.streamq.gateway.statement.backup.Transfer;
import java.io.PrintWriter;
import picocli.CommandLine;

/** Shows how far a backup or a restore is. */
public final class TransferBar {
  private final PrintWriter out;
  private final boolean redraws = CommandLine.Help.Ansi.AUTO.enabled();
  private String doing = "";
  private long shownAt;

  public TransferBar(PrintWriter out) {
    this.out = out;
  }

  public void show(Transfer.State state) {
    long now = System.nanoTime();
    boolean same = state.doing().equals(doing);
    if (state.doing().isEmpty()
        || (same
            && !redraws
            && (state.total() == 0 || now - shownAt < ReplayBar.BETWEEN_LINES.toNanos()))) {
      return;
    }
    if (same && redraws) {
      out.print('\r');
    } else {
      end();
    }
    doing = state.doing();
    shownAt = now;
    out.print(TerminalText.harmless(doing));
    if (state.total() > 0) {
      out.print(
          " "
              + ReplayBar.bar(state.done(), state.total())
              + " "
              + Transfer.size(state.done())
              + " of "
              + Transfer.size(state.total())
              + "  ");
    }
    out.flush();
  }

  public void end() {
    if (!doing.isEmpty()) {
      out.println();
    }
  }
}
