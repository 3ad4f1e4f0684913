package dev.streamq.connector.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.connector.transaction.SealedTransaction;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CommitSignalsTest {
  private final CommitSignals.Signal ofOldAttempt = commitOf((short) 1);
  private final CommitSignals.Signal ofNewAttempt = commitOf((short) 2);

  private static CommitSignals.Signal commitOf(short epoch) {
    return new CommitSignals.Signal(new SealedTransaction("same id", 7, epoch, 3), true);
  }

  private static List<CommitSignals.Signal> heardBy(CommitSignals.Receiver writer) {
    List<CommitSignals.Signal> heard = new ArrayList<>();
    writer.drain(heard::add);
    return heard;
  }

  @Test
  void attemptsThatOverlapEachHearOfTheirOwnCommits() {
    try (CommitSignals.Receiver old = new CommitSignals.Receiver();
        CommitSignals.Receiver next = new CommitSignals.Receiver()) {
      old.expect(ofOldAttempt.transaction());
      next.expect(ofNewAttempt.transaction());

      CommitSignals.send(ofNewAttempt);
      CommitSignals.send(ofOldAttempt);

      assertThat(heardBy(old)).containsExactly(ofOldAttempt);
      assertThat(heardBy(next)).containsExactly(ofNewAttempt);
    }
  }

  @Test
  void aWriterThatHasEndedIsForgotten() {
    CommitSignals.Receiver old = new CommitSignals.Receiver();
    old.expect(ofOldAttempt.transaction());
    old.close();

    CommitSignals.send(ofOldAttempt);

    assertThat(heardBy(old)).isEmpty();
  }
}
