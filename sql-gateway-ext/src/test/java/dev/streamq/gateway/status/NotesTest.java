package dev.streamq.gateway.status;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.gateway.status.flink.CheckpointView;
import dev.streamq.gateway.status.flink.LiveJob;
import dev.streamq.job.state.checkpoint.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.core.fs.Path;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class NotesTest {
  private static final Instant START = Instant.EPOCH;
  private static final List<WindowInput> MINUTES = List.of(new WindowInput(Set.of(0), 60_000, 0));
  private static final Snapshot SEVENTH = new Snapshot(new Path("chk-7"), 7, START);

  private final WatermarkDelays watermarkDelays = new WatermarkDelays();

  private Optional<String> holdUp(int second, Long first, Long other) {
    return watermarkDelays.note(
        "job",
        MINUTES,
        List.of(partition(0, first), partition(1, other)),
        START.plusSeconds(second));
  }

  private static PartitionStatus partition(int number, Long time) {
    return new PartitionStatus(
        0,
        new TopicPartition("t", number),
        0L,
        0L,
        0L,
        0L,
        time,
        time == null ? null : Instant.ofEpochMilli(time),
        false);
  }

  private static Optional<String> checkpoints(
      int runningSince, int now, CheckpointView... attempts) {
    LiveJob live =
        new LiveJob(null, List.of(), List.of(), List.of(), Map.of(), List.of(attempts), Set.of());
    return JobNotes.checkpoints(
        live,
        SEVENTH,
        Duration.ofSeconds(10),
        START.plusSeconds(runningSince),
        START.plusSeconds(now));
  }

  @Test
  void onlyAPartitionThatStaysAWindowBehindIsBlamed() {
    assertThat(holdUp(0, null, null)).isEmpty();
    assertThat(holdUp(10, 1000L, 59_000L)).isEmpty();
    assertThat(holdUp(20, 1000L, 59_000L)).isEmpty();
    assertThat(holdUp(30, 1000L, 61_000L)).isEmpty();
    assertThat(holdUp(40, 121_000L, 61_000L)).as("they take turns").isEmpty();
    assertThat(holdUp(50, 121_000L, 61_000L).orElseThrow())
        .contains("by t partition 1", "60 s behind t partition 0");
  }

  @Test
  void anEmptyPartitionIsBlamed() {
    assertThat(holdUp(0, null, 1000L)).isEmpty();
    assertThat(holdUp(10, null, 1000L).orElseThrow())
        .contains("by t partition 0: it has had no row with a time");
  }

  @Test
  void aCheckpointIsOverdueOnlyByTheTimeThatTheJobHasRun() {
    assertThat(checkpoints(0, 60)).isEmpty();
    assertThat(checkpoints(0, 61).orElseThrow()).contains("none has completed for 61 s");
    assertThat(checkpoints(3600, 3610)).isEmpty();
  }

  @Test
  void aFailureCountsUntilALaterCheckpointCompletes() {
    assertThat(
            checkpoints(0, 5, new CheckpointView(8, "FAILED", 0, 0, 0, "Disk full")).orElseThrow())
        .endsWith("5 s: Disk full.");
    assertThat(checkpoints(0, 5, new CheckpointView(6, "FAILED", 0, 0, 0, "Disk full"))).isEmpty();
  }
}
