package dev.streamq.it.change;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static dev.streamq.it.harness.Queries.set;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Functions;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What statements do while a replay takes its time. */
class LongReplayTest extends TotalsTest {
  private static final String SLOW_SUM = SUM.replace("CAST(v", "CAST(held(v)");

  private String oldJob;

  @BeforeEach
  void beginReplay() {
    sql.run(
        "CREATE FUNCTION held AS '" + Functions.Held.class.getName() + "';" + create(OFTEN, COUNT));
    send("x,1,10", "x,2,20");
    oldJob = jobId();
    Functions.Held.hold();
    assertThat(sql.run("SET 'streamq.replay-wait' = '0 s';" + alter(SLOW_SUM)).get(0).get("result"))
        .contains("The change goes on", "CANCEL CHANGE");
    eventually(
        () ->
            assertThat(sql.show("$q"))
                .containsEntry("status", "RUNNING")
                .containsEntry("job_id", oldJob)
                .containsEntry("pending_revision", "2")
                .containsEntry("replay_remaining", "2"));
    eventually(() -> assertThat(engine.flink().liveJobs()).hasSize(2));
    sql.run("RESET 'streamq.replay-wait'");
  }

  @AfterEach
  void release() {
    Functions.Held.release();
  }

  private void awaitSettled() {
    eventually(
        () ->
            assertThat(sql.show("$q"))
                .containsEntry("pending_revision", null)
                .containsEntry("replay_remaining", null));
  }

  @Test
  void theOldBodyWritesUntilTheReplayHasCaughtUp() {
    send("x,3,30");
    awaitInOrder("x,1", "x,2", "x,3");
    assertVerdict(
        "CREATE OR REPLACE STREAMING QUERY $q WITH (" + OFTEN + ") AS " + SLOW_SUM,
        "UNCHANGED",
        "under way");
    assertThat(sql.show("$q").get("note"))
        .contains("Replay for revision 2", "Revision 1 writes meanwhile");
    // The replay outlives the job beside it.
    crash();
    release();

    awaitSettled();
    send("x,4,40");
    awaitInOrder("x,1", "x,2", "x,3", "x,60", "x,100");
    assertThat(engine.flink().liveJobs()).hasSize(1);
  }

  @Test
  void cancelChangeLeavesTheOldJobAlone() {
    Path files = directory();
    sql.run("ALTER STREAMING QUERY $q CANCEL CHANGE");

    assertThat(sql.show("$q"))
        .containsEntry("job_id", oldJob)
        .containsEntry("pending_revision", null);
    assertThat(engine.flink().liveJobs()).hasSize(1);
    assertThat(files.resolve("2")).doesNotExist();
    assertThat(events("UNDONE")).hasSize(1);
    assertThat(sql.error("ALTER STREAMING QUERY $q CANCEL CHANGE")).contains("No change");
    send("x,3,30");
    awaitInOrder("x,1", "x,2", "x,3");
  }

  @Test
  void aSecondBodyReplacesTheFirst() {
    assertVerdict(alter(COUNT), "UNCHANGED", "is given up");
    sql.run("SET 'streamq.replay-wait' = 'soon'");
    assertThat(sql.error(alter(SUM))).contains("streamq.replay-wait");
    assertThat(sql.show("$q")).containsEntry("pending_revision", "2");
    sql.run("RESET 'streamq.replay-wait'");
    sql.run(alter(SUM.replace("SUM", "MAX")));

    awaitInOrder("x,1", "x,2", "x,20");
    assertThat(events("UNDONE"))
        .singleElement()
        .extracting("message")
        .asString()
        .contains("Revision 2");
  }

  @Test
  void aStopEndsBothJobsAndTheChangeIsMadeAtTheNextStart() {
    stop();
    assertThat(engine.flink().liveJobs()).isEmpty();
    assertVerdict(alter(COUNT), "KEEP_STATE", "state are kept");
    assertVerdict(set("RUN = TRUE"), "REPLAY", "has yet to run", "Nothing is written until");
    release();
    kafka.send(in, "x,3,30");
    start();

    awaitInOrder("x,1", "x,2", "x,30", "x,60");
  }

  @Test
  void dropEndsBothJobs() {
    sql.run("DROP STREAMING QUERY $q");

    assertNoQueries();
  }
}
