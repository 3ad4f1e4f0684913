package dev.streamq.connector.source.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.streamq.connector.config.TopicId;
import dev.streamq.connector.source.split.PartitionProgress;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.connector.source.split.SkippedRange;
import dev.streamq.connector.source.split.WriteTimes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A reader's clock and the enumerator's, with the messages between them passed by hand. */
class ClocksTest {
  private static final TopicPartition A = new TopicPartition("t", 0);
  private static final TopicPartition B = new TopicPartition("t", 1);
  private static final long START = 1_000_000;

  private final Read read = new Read("one", null, A, B);
  private long now = START;

  @AfterEach
  void close() {
    read.source.close();
  }

  @Test
  void theWatermarkIsTheSlowestPartitionsTimeRoundedDownToATick() {
    assertThat(read.emit(A, 95)).isEqualTo(EventTime.NONE);
    assertThat(read.emit(B, 27)).isEqualTo(20);
    assertThat(read.emit(B, 29)).isEqualTo(EventTime.NONE);
    assertThat(read.emit(B, 200)).isEqualTo(90);
  }

  @Test
  void aQuietPartitionIsPassedOnlyIfItHasBeenReadToItsEnd() {
    read.emit(A, 95);
    assertThat(read.survey(0, 0)).isEqualTo(EventTime.NONE);
    now += 5000;
    assertThat(read.survey(0, 1)).as("B has an unread message").isEqualTo(EventTime.NONE);
    assertThat(read.survey(0, 0)).isEqualTo(90);
    // The survey vouches only for times that were reported before it.
    assertThat(read.emit(A, 500)).isEqualTo(EventTime.NONE);
    assertThat(read.survey(0, 1)).isEqualTo(EventTime.NONE);
    assertThat(read.survey(0, 0)).isEqualTo(500);
  }

  @Test
  void nothingIsGrantedFromBeforeAReaderFailed() {
    read.emit(A, 95);
    read.survey(0, 0);
    now += 5000;
    SourceClock.Survey stale = read.source.beginSurvey(Set.of(A, B), now).orElseThrow();
    read.source.reset();
    read.source.endSurvey(stale, Map.of(A, 1L, B, 0L));
    assertThat(read.source.answer(read.reader.report(), now).granted()).isEqualTo(EventTime.NONE);
  }

  @Test
  void anIdleSourceFollowsTheOthersOfItsGroup() {
    Read other = new Read("one", null, A);
    try (SourceClock closed = other.source) {
      other.emit(A, 70);
      other.survey(1);
      read.emit(A, 95);
      read.survey(0, 0);
      now += 5000;
      assertThat(read.survey(0, 0)).isEqualTo(70);
      other.survey(0);
      assertThat(read.survey(0, 0)).isEqualTo(90);
    }
  }

  @Test
  void idleAdvanceFollowsTheClockOnceAllIsReadAndQuiet() {
    Read advancing = new Read("two", Duration.ofSeconds(2), A);
    try (SourceClock closed = advancing.source) {
      advancing.survey(0);
      now += 9000;
      assertThat(advancing.survey(0)).as("before any event").isEqualTo(EventTime.NONE);
      assertThat(advancing.emit(A, 95)).isEqualTo(90);
      assertThat(advancing.survey(0)).isEqualTo(EventTime.NONE);
      now += 2000;
      assertThat(advancing.survey(1)).as("with an unread message").isEqualTo(EventTime.NONE);
      assertThat(advancing.survey(0)).isEqualTo(now - 2000);
    }
  }

  @Test
  void aPartitionPausesOnlyForOneWithABacklog() {
    read.emit(B, 10);
    read.survey(0, 50);
    for (int i = 0; i < 200; i++) {
      read.emit(A, 1000 + i);
      assertThat(read.reader.tooFarAhead()).isEmpty();
    }
    read.survey(0, 51);
    int lead = 0;
    for (; read.reader.tooFarAhead().isEmpty() && lead < 1000; lead++) {
      read.emit(A, 2000 + lead);
    }
    assertThat(lead).isEqualTo(100);
    assertThat(read.reader.tooFarAhead()).containsExactly(A);
    read.emit(B, 2050);
    assertThat(read.reader.tooFarAhead()).isEmpty();
  }

  @Test
  void aBacklogIsMeasuredInElements() {
    read.survey(0, 2);
    IntStream.range(0, 40).forEach(row -> read.observe(B, 10));
    read.emit(B, 10);
    read.survey(0, 2);
    assertThat(read.source.answer(read.reader.report(), now).backlogged()).containsExactly(B);
  }

  @Test
  void aTimeAheadOfTheClockCountsOnlyWhenItHasComeAndNoHonestRowHas() {
    Read one = new Read("three", null, A);
    try (SourceClock closed = one.source) {
      assertThat(one.fetch(A, now + 3000)).isEmpty();
      assertThat(one.survey(0)).isEqualTo(EventTime.NONE);
      assertThat(one.fetch(A, now - 500)).containsExactly(now - 500);
      now += 5000;
      assertThat(one.survey(0)).isEqualTo(EventTime.NONE);

      long ahead = now + 1500;
      assertThat(one.fetch(A, ahead)).isEmpty();
      assertThat(one.survey(0)).isEqualTo(EventTime.NONE);
      assertThat(one.survey(0)).isEqualTo(ahead);
    }
  }

  @Test
  void inHistoryARowAheadOfThoseWrittenAfterItMovesNoTimeAndIsNamed() {
    Read one = new Read("four", null, A);
    try (SourceClock closed = one.source) {
      assertThat(one.fetch(A, 100, 900_000, 110, 120)).containsExactly(100L, 110L, 120L);
      assertThat(one.partitions.get(A).toSplit().skipped())
          .extracting(SkippedRange::kind, SkippedRange::firstOffset, SkippedRange::count)
          .containsExactly(tuple(SkippedRange.Kind.FUTURE, 1L, 1L));
    }
  }

  @Test
  void oneOldTimestampDoesNotMakeTheRowsBeforeItSuspect() {
    Read one = new Read("five", null, A);
    try (SourceClock closed = one.source) {
      assertThat(one.fetch(A, 900_000, 900_010, 900_020, 10)).last().isEqualTo(900_020L);
      assertThat(one.partitions.get(A).toSplit().skipped()).isEmpty();
    }
  }

  private static ConsumerRecord<byte[], byte[]> message(long offset, long timestamp) {
    return new ConsumerRecord<>(
        "t",
        0,
        offset,
        timestamp,
        TimestampType.CREATE_TIME,
        0,
        0,
        null,
        null,
        new RecordHeaders(),
        Optional.empty());
  }

  private final class Read {
    private final Map<TopicPartition, PartitionProgress> partitions = new LinkedHashMap<>();
    private final ReaderClock<Long> reader;
    private final SourceClock source;

    Read(String group, Duration advance, TopicPartition... assigned) {
      EventTime<Long> settings =
          new EventTime<>(time -> time, 10, Duration.ofSeconds(5), advance, 100, group);
      reader = new ReaderClock<>(settings, () -> now);
      source = new SourceClock(settings, partition -> true);
      for (TopicPartition partition : assigned) {
        partitions.put(
            partition,
            new PartitionProgress(
                new PartitionSplit(partition, TopicId.parse("id"), 0, PartitionSplit.NO_STOP)));
        reader.add(partitions.get(partition));
      }
    }

    void observe(TopicPartition partition, long time) {
      PartitionProgress progress = partitions.get(partition);
      progress.expect(
          new WriteTimes.Recent().next(List.of(message(progress.nextOffset(), now)), true));
      reader.observe(time, progress.nextOffset(), progress);
    }

    long emit(TopicPartition partition, long time) {
      PartitionProgress progress = partitions.get(partition);
      observe(partition, time);
      progress.moveTo(progress.nextOffset() + 1, 0);
      return reader.advance();
    }

    /** One fetch of messages whose times are their timestamps. Returns the watermark after each. */
    List<Long> fetch(TopicPartition partition, long... times) {
      PartitionProgress progress = partitions.get(partition);
      long first = progress.nextOffset();
      progress.expect(
          new WriteTimes.Recent()
              .next(
                  IntStream.range(0, times.length)
                      .mapToObj(i -> message(first + i, times[i]))
                      .toList(),
                  true));
      List<Long> watermarks = new ArrayList<>();
      for (long time : times) {
        reader.observe(time, progress.nextOffset(), progress);
        progress.moveTo(progress.nextOffset() + 1, 0);
        watermarks.add(reader.advance());
      }
      reader.batchEmitted();
      watermarks.add(reader.advance());
      watermarks.removeIf(time -> time == EventTime.NONE);
      return watermarks;
    }

    /** A second later, a round in which the broker reports so many unread messages for each. */
    long survey(long... unread) {
      now += 1000;
      source.answer(reader.report(), now);
      Map<TopicPartition, Long> ends = new HashMap<>();
      partitions.forEach(
          (partition, progress) ->
              ends.put(partition, progress.nextOffset() + unread[ends.size()]));
      source.endSurvey(source.beginSurvey(partitions.keySet(), now).orElseThrow(), ends);
      reader.follow(source.answer(reader.report(), now));
      return reader.advance();
    }
  }
}
