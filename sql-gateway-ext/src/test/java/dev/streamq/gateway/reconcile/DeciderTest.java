package dev.streamq.gateway.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeciderTest {
  /** A record that is to be saved is named by its job's phase. */
  private static String nameOf(Action action) {
    if (action instanceof Action.Save save) {
      return "save " + (save.next().job() == null ? "no job" : save.next().job().phase());
    }
    return action instanceof Action.Idle ? "wait" : action.toString();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      idle                          | MISSING              | START
      idle                          | MISSING draining     | wait
      backing-off                   | MISSING              | wait
      backing-off                   | MISSING later        | START
      failed                        | MISSING              | wait
      stopped                       | MISSING              | save no job
      altered rejected              | MISSING              | ROLL_BACK
      dropped                       | MISSING              | DISCARD
      transactions                  | MISSING              | SETTLE_TRANSACTIONS
      transactions dropped          | MISSING              | SETTLE_TRANSACTIONS
      unseen-transactions           | MISSING unseen       | wait
      unseen-transactions           | MISSING checkpoint   | save no job
      SUBMITTING                    | MISSING              | RESUBMIT
      SUBMITTING dropped            | MISSING              | save ABANDONED
      SUBMITTING                    | STARTING             | save STARTING
      ABANDONED                     | MISSING              | wait
      ABANDONED                     | MISSING later        | RULE_OUT
      ABANDONED                     | RUNNING              | save CANCELLING
      STARTING                      | RUNNING              | wait
      STARTING                      | RUNNING later        | REQUEST_CHECKPOINT
      STARTING                      | RUNNING checkpoint   | save RUNNING
      altered STARTING              | CANCELED unseen      | wait
      altered STARTING dropped      | CANCELED unseen      | save no job
      RUNNING                       | RUNNING              | wait
      RUNNING                       | RUNNING later        | AUDIT
      RUNNING                       | RUNNING outdated     | save STOPPING
      RUNNING                       | RUNNING draining     | save STOPPING
      RUNNING new-address           | RUNNING              | save STOPPING
      RUNNING altered               | RUNNING              | save STOPPING
      RUNNING altered               | RESTARTING           | save CANCELLING
      RUNNING dropped               | RUNNING              | FINAL_CHECKPOINT
      RUNNING                       | MISSING              | save no job
      STOPPING                      | RUNNING              | STOP
      CANCELLING                    | RUNNING              | CANCEL
      CANCELLING                    | ENDING               | wait
      """)
  void decides(String query, String seen, String action) {
    assertThat(
            nameOf(new Decider(Timeouts.DEFAULTS).decide(Queries.query(query), Queries.seen(seen))))
        .isEqualTo(action);
  }
}
