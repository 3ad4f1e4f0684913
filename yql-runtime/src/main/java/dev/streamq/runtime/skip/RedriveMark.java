package dev.streamq.runtime.skip;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamq.yql.plan.StoredJson;
import java.util.Comparator;
import java.util.Map;

/**
 * How far a redrive has got. Checkpoints hold one for each read, and one for the ledger.
 *
 * @param next by partition of the dead-letter topic, the offset of the first letter that is left
 */
public record RedriveMark(int number, Map<Integer, Long> next, boolean done, RedriveCounts counts) {
  public static final String UID_PREFIX = "redrive:";
  public static final String STATE = "redrive";

  private static final int FORMAT_VERSION = 1;

  /** Where the redrive begins. */
  public static RedriveMark startOf(Redrive redrive) {
    return new RedriveMark(redrive.number(), redrive.from(), false, RedriveCounts.NONE);
  }

  public static RedriveMark of(byte[] stored) {
    return StoredJson.readVersioned(
        new String(stored, UTF_8), RedriveMark.class, FORMAT_VERSION, "how far the redrive is");
  }

  /** That of the slowest read, with the failures that the ledger has counted. */
  public static RedriveMark of(Redrive redrive, Map<String, RedriveMark> byUid) {
    RedriveMark slowest =
        byUid.entrySet().stream()
            .filter(mark -> mark.getKey().startsWith(UID_PREFIX) && mark.getValue().isOf(redrive))
            .map(Map.Entry::getValue)
            .min(
                Comparator.comparing(RedriveMark::done)
                    .thenComparingLong(mark -> mark.counts().letters()))
            .orElse(startOf(redrive));
    RedriveMark ledger = byUid.get(SkipRecord.UID);
    return ledger == null || !ledger.isOf(redrive)
        ? slowest
        : new RedriveMark(
            slowest.number, slowest.next, slowest.done, slowest.counts.plus(ledger.counts));
  }

  boolean isOf(Redrive redrive) {
    return number == redrive.number();
  }

  RedriveMark counting(RedriveCounts more) {
    return new RedriveMark(number, next, done, counts.plus(more));
  }

  byte[] toBytes() {
    return StoredJson.writeVersioned(this, FORMAT_VERSION).getBytes(UTF_8);
  }
}
