package dev.streamq.runtime.skip;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamq.connector.source.split.SkippedRange;
import dev.streamq.yql.plan.StoredJson;
import java.util.List;
import java.util.stream.Stream;

/**
 * A {@link Ledger} as checkpoints store it.
 *
 * @param skips what this generation has skipped
 * @param earlier the bad and late records of earlier generations
 * @param causes hashes of the causes of failure in earlier generations
 * @param ownCauses hashes of the causes of failure in this generation
 */
public record SkipRecord(
    List<Skip> skips, List<Skip> earlier, List<Integer> causes, List<Integer> ownCauses) {
  public static final String UID = "skips";
  public static final String STATE = "ledger";
  public static final SkipRecord EMPTY = new SkipRecord(List.of(), List.of(), List.of(), List.of());

  private static final int FORMAT_VERSION = 2;

  public static SkipRecord of(byte[] stored) {
    return StoredJson.readVersioned(
        new String(stored, UTF_8), SkipRecord.class, FORMAT_VERSION, "the skipped ranges");
  }

  byte[] toBytes() {
    return StoredJson.writeVersioned(this, FORMAT_VERSION).getBytes(UTF_8);
  }

  /** With what the generation before has reported by now. */
  SkipRecord after(SkipRecord handedOver) {
    return new SkipRecord(skips, handedOver.earlier, handedOver.causes, ownCauses);
  }

  /** What the next generation starts with. */
  public SkipRecord handedOver() {
    return new SkipRecord(
        List.of(),
        Stream.concat(earlier.stream(), skips.stream())
            .filter(
                skip ->
                    skip.range().kind() == SkippedRange.Kind.UNDECODABLE
                        || skip.range().kind() == SkippedRange.Kind.BAD_ROW
                        || skip.range().kind() == SkippedRange.Kind.LATE)
            .toList(),
        Stream.concat(ownCauses.stream(), causes.stream())
            .distinct()
            .limit(Ledger.MAX_CAUSES)
            .toList(),
        List.of());
  }
}
