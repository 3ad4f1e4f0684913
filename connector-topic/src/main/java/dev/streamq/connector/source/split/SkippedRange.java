package dev.streamq.connector.source.split;

/**
 * Offsets of one partition that were passed over.
 *
 * @param lastOffset inclusive
 * @param count how many offsets in the range were skipped; 0 where that cannot be known
 * @param atMillis when the first of them was skipped
 */
public record SkippedRange(
    Kind kind, long firstOffset, long lastOffset, long count, long atMillis) {

  /** Why. Checkpoints store these names. */
  public enum Kind {
    /** Retention removed the messages before they were read. */
    EXPIRED,
    /** The topic was deleted and created again; whatever followed the first offset is gone. */
    TOPIC_RECREATED,
    /** The log now ends before offsets that it once held. */
    TRUNCATED,
    /** Messages without a value, which the format cannot express. */
    TOMBSTONE,
    /** Messages that could not be decoded, where the read asks to pass over them. */
    UNDECODABLE
  }

  SkippedRange mergedWith(SkippedRange later) {
    return new SkippedRange(
        kind,
        Math.min(firstOffset, later.firstOffset),
        Math.max(lastOffset, later.lastOffset),
        count + later.count,
        atMillis);
  }
}
