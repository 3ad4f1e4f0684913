package dev.streamq.gateway.reconcile;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.OpenTransactions;
import dev.streamq.gateway.query.Query;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransitionsTest {
  /** The words for all that holds of a record. */
  private static String describe(Query query) {
    OpenTransactions open = query.execution().transactions();
    return Stream.of(
            query.haltReason() == null ? "" : query.haltReason().name(),
            query.isPending() ? "pending" : "",
            query.intent().rejection() == null ? "" : "rejected",
            query.intent().restartRequests() == 0 ? "" : "rebuild",
            query.trouble().retryAt() == 0 ? "" : "backs-off",
            query.trouble().badRecord() == null ? "" : "names-record",
            query.trouble().possibleLoss() == null ? "" : "possible-loss",
            open == null ? "" : "covers-" + (open.unseen() ? "unknown" : open.snapshot()))
        .filter(word -> !word.isEmpty())
        .collect(joining(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      RUNNING          | OTHER                            | ''                  | It broke.
      RUNNING          | FAULT FAULT                      | ''                  | It broke.
      RUNNING          | FAULT OTHER FAULT                | ''                  | It broke.
      RUNNING          | OTHER OTHER OTHER                | ''                  | It broke.
      RUNNING          | FAULT FAULT FAULT                | FAILED              | three times in a row
      RUNNING          | OTHER outdated                   | rebuild             | It broke.
      RUNNING          | CANNOT_CHECKPOINT                | ''                  | It broke.
      RUNNING          | DAMAGED_STATE                    | FAILED              | will not start empty
      RUNNING          | BAD_RECORD BAD_RECORD            | names-record        | SKIP BAD RECORD
      RUNNING          | BAD_RECORD BAD_RECORD BAD_RECORD | FAILED names-record | SKIP BAD RECORD
      RUNNING          | BAD_RECORD OTHER BAD_RECORD      | names-record        | SKIP BAD RECORD
      RUNNING          | REFUSED_OUTPUT                   | FAILED              | SKIP BAD RECORD
      RUNNING          | TOO_LARGE                        | ''                  | Raise the limit
      RUNNING          | DATA_LOSS                        | FAILED              | ON_DATA_LOSS
      altered STARTING | OTHER                            | pending rejected    | null
      altered STARTING | BAD_RECORD                       | names-record        | SKIP BAD RECORD
      RUNNING altered  | BAD_RECORD                       | pending             | null
      """)
  void aJobFailsAndFlinkRestartsIt(String words, String failures, String outcome, String error) {
    Query query = Queries.query(words);
    Query next =
        Transitions.failedAndRestarts(query, query.job(), Queries.seen("RESTARTING " + failures));
    assertThat(describe(next)).isEqualTo(outcome);
    assertThat(String.valueOf(next.trouble().lastError())).contains(error);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      STOPPING         | FINISHED checkpoint     | covers-6
      RUNNING          | MISSING checkpoint      | backs-off covers-6
      RUNNING          | CANCELED                | backs-off covers-5
      RUNNING          | MISSING unseen          | backs-off covers-unknown
      bounded RUNNING  | FINISHED unseen         | COMPLETED covers-5
      bounded RUNNING  | MISSING unseen finished | COMPLETED covers-5
      bounded RUNNING  | MISSING unseen          | backs-off covers-unknown
      bounded STOPPING | FINISHED checkpoint finished | covers-6
      altered STARTING | FAILED OTHER            | pending rejected covers-5
      altered STARTING | FAILED OTHER checkpoint | backs-off covers-6
      """)
  void aJobEnds(String words, String seen, String outcome) {
    Query query = Queries.query(words);
    Query next = Transitions.ended(query, query.job(), Queries.seen(seen));
    assertThat(next.job()).isNull();
    assertThat(describe(next)).isEqualTo(outcome);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      idle    | UNAVAILABLE | backs-off
      idle    | MISSING     | backs-off
      idle    | UNREADABLE  | FAILED
      altered | UNREADABLE  | pending rejected
      """)
  void noJobCanBeBuilt(String words, StreamQException.Code code, String outcome) {
    Query query = Queries.query(words);
    assertThat(
            describe(
                query.edit(
                    next ->
                        Transitions.cannotStart(
                            query, next, new StreamQException(code, "No."), Queries.NOW))))
        .isEqualTo(outcome);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      idle    | checkpoint   | covers-6

      dropped | unseen       | possible-loss covers-5
      altered | unseen       | pending rejected covers-unknown
      """)
  void transactionsWaitForTheirSnapshot(String words, String seen, String outcome) {
    Query query = Queries.query("unseen-transactions " + words);
    assertThat(
            Settling.awaitingSnapshot(
                query, query.execution().transactions(), Queries.seen("MISSING " + seen)))
        .map(TransitionsTest::describe)
        .contains(outcome);
  }
}
