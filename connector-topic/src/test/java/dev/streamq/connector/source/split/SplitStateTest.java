package dev.streamq.connector.source.split;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.connector.config.ReadHistory;
import dev.streamq.connector.config.TopicId;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class SplitStateTest {
  private static final TopicPartition PARTITION = new TopicPartition("t", 3);
  private static final PartitionSplit SPLIT =
      new PartitionSplit(
          PARTITION,
          TopicId.parse("id"),
          42,
          PartitionSplit.NO_STOP,
          List.of(new SkippedRange(SkippedRange.Kind.EXPIRED, 1, 2, 2, 9)),
          7,
          8,
          ReadHistory.beginningAt(0));

  @Test
  void aLaterVersionIsRefused() {
    assertThatThrownBy(() -> new PartitionSplitSerializer().deserialize(5, new byte[0]))
        .hasMessageContaining("version 5");
  }

  @Test
  void aFloodOfSkipsStaysBoundedKeepsItsCountAndSparesRarerKinds() {
    PartitionProgress progress = new PartitionProgress(SPLIT);
    LongStream.range(0, 1000)
        .map(i -> 100 + 2 * i)
        .forEach(
            offset ->
                progress.recordSkip(
                    new SkippedRange(SkippedRange.Kind.TOMBSTONE, offset, offset, 1, 0)));

    List<SkippedRange> skipped = progress.toSplit().skipped();
    assertThat(skipped).hasSize(SkippedRanges.MAX_RANGES).contains(SPLIT.skipped().get(0));
    assertThat(skipped.stream().mapToLong(SkippedRange::count).sum()).isEqualTo(1002);
  }

  @Test
  void version2StaysReadableAndVersion3AddsToIt() throws IOException {
    String stored =
        "000174"
            + "00000003"
            + "00026964"
            + "000000000000002a"
            + "7fffffffffffffff"
            + "00000001"
            + "000745585049524544"
            + "0000000000000001"
            + "0000000000000002"
            + "0000000000000002"
            + "0000000000000009"
            + "000178"
            + "0000000000000007"
            + "0000000000000001"
            + "0000000000000030"
            + "00000001"
            + "0000000000000005"
            + "0000000000000006";
    PartitionSplit split =
        new PartitionSplit(
            PARTITION,
            TopicId.parse("id"),
            42,
            PartitionSplit.NO_STOP,
            List.of(new SkippedRange(SkippedRange.Kind.EXPIRED, 1, 2, 2, 9, "x")),
            7,
            7,
            new ReadHistory(1, 48, List.of(new ReadHistory.Mark(5, 6))));

    assertThat(new PartitionSplitSerializer().deserialize(2, HexFormat.of().parseHex(stored)))
        .isEqualTo(split);
    assertThat(HexFormat.of().formatHex(new PartitionSplitSerializer().serialize(split)))
        .isEqualTo(
            stored + "8000000000000000" + "8000000000000000" + "0000000000000007" + "ffffffff");
    String enumerator =
        "00000001" + "000174" + "00000003" + "00000002" + "00000001" + "00000077" + stored;
    assertThat(new EnumeratorStateSerializer().deserialize(1, HexFormat.of().parseHex(enumerator)))
        .isEqualTo(new EnumeratorState(Set.of(PARTITION), List.of(split), false));
  }

  @Test
  void theTimeIndexStaysSmallTrueAndClose() {
    int messages = 2_000_000;
    Random random = new Random(1);
    long[] latestBefore = new long[messages];
    PartitionProgress progress =
        new PartitionProgress(
            new PartitionSplit(PARTITION, TopicId.parse("id"), 0, PartitionSplit.NO_STOP));
    for (int offset = 0; offset < messages; offset++) {
      latestBefore[offset] = progress.eventTime();
      progress.believe(10L * offset + random.nextInt(15));
      progress.moveTo(offset + 1, 0);
    }

    List<ReadHistory.Mark> marks = progress.toSplit().history().marks();
    assertThat(marks)
        .hasSizeLessThan(250)
        .allMatch(mark -> mark.time() == latestBefore[(int) mark.offset()]);
    for (int i = 1; i < marks.size(); i++) {
      long offset = marks.get(i).offset();
      assertThat(offset - marks.get(i - 1).offset())
          .isLessThanOrEqualTo(Math.max(2, (messages - offset) / TimeIndex.PRECISION));
    }
  }
}
