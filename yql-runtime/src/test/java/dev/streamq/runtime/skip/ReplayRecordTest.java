package dev.streamq.runtime.skip;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.connector.config.ReadHistory;
import dev.streamq.connector.config.TopicId;
import dev.streamq.connector.source.split.PartitionSplit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.runtime.state.DefaultOperatorStateBackendBuilder;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class ReplayRecordTest {
  private static final Input TOPIC = new Input("t", "");

  private static ReplayRecord replayed(long start, List<Long> skipped) throws Exception {
    ReplayLog log =
        new ReplayLog(
            new DefaultOperatorStateBackendBuilder(
                    ReplayRecordTest.class.getClassLoader(),
                    new ExecutionConfig(),
                    false,
                    List.of(),
                    new CloseableRegistry())
                .build(),
            List.of(new ReplayRecord.Start("read", "t", 0, start)));
    skipped.forEach(offset -> log.addSkipped(TOPIC, 0, offset));
    return ReplayRecord.of(log.record().toBytes());
  }

  private static Redrive.Span spanOf(ReplayRecord record, long replayEnd, long next) {
    return record.spanOf(
        "read",
        new PartitionSplit(
            new TopicPartition("t", 0),
            TopicId.parse(""),
            next,
            PartitionSplit.NO_STOP,
            List.of(),
            0,
            0,
            new ReadHistory(0, replayEnd, List.of())));
  }

  @Test
  void exactlyTheMessagesThatAreNotInTheStateAreFed() throws Exception {
    Random random = new Random(1);
    for (int round = 0; round < 300; round++) {
      long start = random.nextInt(10);
      long end = start + random.nextInt(30);
      long next = end + random.nextInt(5);
      // Another read of the topic may have begun earlier.
      List<Long> skipped =
          new ArrayList<>(
              random
                  .longs(random.nextInt(30), 0, end + 1)
                  .filter(offset -> offset < end)
                  .boxed()
                  .toList());
      Collections.shuffle(skipped, random);

      Redrive.Span span = spanOf(replayed(start, skipped), end, next);

      for (long offset = 0; offset < next + 2; offset++) {
        boolean missing =
            offset < start || skipped.contains(offset) || (offset >= end && offset < next);
        assertThat(span.useOf(offset))
            .as("offset %d of %s", offset, span)
            .isEqualTo(missing ? Redrive.Use.FEED : Redrive.Use.REPEAT);
      }
    }
  }

  @Test
  void whatAReplayHasNotRecordedIsUnknown() throws Exception {
    long limit = 2L * ReplayLog.MAX_RANGES;
    Redrive.Span flooded =
        spanOf(
            replayed(
                0,
                LongStream.rangeClosed(0, ReplayLog.MAX_RANGES).map(i -> 2 * i).boxed().toList()),
            limit + 5,
            limit + 6);

    assertThat(
            LongStream.of(limit - 2, limit - 1, limit, limit + 4, limit + 5)
                .mapToObj(flooded::useOf))
        .containsExactly(
            Redrive.Use.FEED,
            Redrive.Use.REPEAT,
            Redrive.Use.UNKNOWN,
            Redrive.Use.UNKNOWN,
            Redrive.Use.FEED);
    assertThat(spanOf(ReplayRecord.NONE, 3, 5).useOf(2)).isEqualTo(Redrive.Use.UNKNOWN);
    assertThat(spanOf(ReplayRecord.NONE, 0, 5).useOf(0)).isEqualTo(Redrive.Use.FEED);
  }
}
