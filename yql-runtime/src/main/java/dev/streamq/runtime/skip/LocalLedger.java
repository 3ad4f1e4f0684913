package dev.streamq.runtime.skip;

import dev.streamq.connector.format.TopicMessage;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Does for a job in one thread what {@link LedgerOperator} does in Flink. */
public final class LocalLedger implements Consumer<Rejection> {
  private final Ledger ledger = new Ledger(SkipRecord.EMPTY, List.of());
  private final RecentRejections recent = new RecentRejections();
  private final @Nullable DeadLetters letters;
  private final Consumer<TopicMessage> out;

  /**
   * {@code out} gets the dead letters. {@code letters} is null if the query has no topic for them.
   */
  public LocalLedger(@Nullable DeadLetters letters, Consumer<TopicMessage> out) {
    this.letters = letters;
    this.out = out;
  }

  @Override
  public void accept(Rejection rejection) {
    Input topic = rejection.input() == Rejection.NO_INPUT ? null : new Input(rejection.topic(), "");
    RecentRejections.Standing standing = recent.add(topic, rejection);
    if (standing.counts()) {
      ledger.add(topic, rejection, 0);
    }
    if (standing.isFirst() && letters != null) {
      out.accept(letters.of(topic, rejection));
    }
  }

  public List<Skip> skips() {
    return ledger.stored().skips();
  }
}
