package dev.streamq.runtime.skip;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.connector.source.split.SkippedRange;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LedgerTest {
  private static final Input NEAR = new Input("t", "near/one");
  private static final Input FAR = new Input("t", "far/two");

  private static Rejection rejection(SkippedRange.Kind kind, long offset, int cause) {
    return new Rejection(
        kind, 0, "t", 0, offset, offset, "decode", "a place", "a reason", cause, null, true, false);
  }

  private static Ledger ledgerOf(SkippedRange.Kind kind, LongStream offsets) {
    Ledger ledger = new Ledger(SkipRecord.EMPTY, List.of(NEAR));
    offsets.forEach(offset -> ledger.add(NEAR, rejection(kind, offset, 1), 0));
    return ledger;
  }

  private static Ledger stored(SkipRecord record, Input... inputs) {
    return new Ledger(SkipRecord.of(record.toBytes()), List.of(inputs));
  }

  private static String ranges(Ledger ledger) {
    return ledger.stored().skips().stream()
        .map(Skip::range)
        .map(range -> range.firstOffset() + "-" + range.lastOffset() + ":" + range.count())
        .collect(joining(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      BAD_ROW | 1 2 3   | 1-3:3
      BAD_ROW | 1 2 4   | 1-2:2 4-4:1
      BAD_ROW | 1 5 2   | 1-2:2 5-5:1
      LATE    | 1 1 2   | 1-2:3
      """)
  void adjacentOffsetsMakeOneRange(SkippedRange.Kind kind, String offsets, String ranges) {
    assertThat(ranges(ledgerOf(kind, Stream.of(offsets.split(" ")).mapToLong(Long::parseLong))))
        .isEqualTo(ranges);
  }

  /** The even offsets up to 198 were bad for cause 1, and the oldest of those ranges are merged. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      BAD_ROW | near/one | 198 | 2 | true
      BAD_ROW | near/one | 197 | 1 | false
      BAD_ROW | near/one | 2   | 1 | true
      BAD_ROW | near/one | 3   | 2 | false
      BAD_ROW | one      | 198 | 1 | true
      BAD_ROW | near/new | 198 | 1 | false
      BAD_ROW | far/two  | 198 | 1 | false
      LATE    | near/one | 198 | 1 | false
      """)
  void aReplayReportsOnlyWhatWasNotReported(
      SkippedRange.Kind kind, String topicId, long offset, int cause, boolean reported) {
    Input now = new Input("t", topicId);
    Ledger next =
        stored(ledgerOf(kind, LongStream.range(0, 100).map(i -> 2 * i)).stored().handedOver(), now);
    assertThat(next.hasReported(now, rejection(SkippedRange.Kind.BAD_ROW, offset, cause)))
        .isEqualTo(reported);
  }

  @Test
  void topicsOfOneNameKeepTheirOwnRangesOverARestart() {
    Ledger ledger =
        stored(ledgerOf(SkippedRange.Kind.BAD_ROW, LongStream.of(1)).stored(), NEAR, FAR);
    ledger.add(FAR, rejection(SkippedRange.Kind.BAD_ROW, 2, 1), 0);
    ledger.add(NEAR, rejection(SkippedRange.Kind.BAD_ROW, 2, 1), 0);
    assertThat(ranges(ledger)).isEqualTo("1-2:2 2-2:1");
  }

  @Test
  void partialWindowsThatTouchMakeOneRange() {
    Ledger ledger = ledgerOf(SkippedRange.Kind.BAD_ROW, LongStream.empty());
    LongStream.of(10, 0, 10, 50)
        .forEach(start -> ledger.addPartial(Rejection.partialWindow(start, start + 10), 0));
    assertThat(ranges(ledger)).isEqualTo("0-20:0 50-60:0");
  }
}
