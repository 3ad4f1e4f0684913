package dev.streamq.connector.transaction;

/**
 * A transaction that takes no more messages, and is to be committed once a checkpoint is complete.
 *
 * @param producerId with {@code epoch}, tells it from later transactions under the same id
 * @param after the snapshot after which it began. Every later snapshot counts its messages as
 *     written.
 */
public record SealedTransaction(String id, long producerId, short epoch, long after) {
  private static final long ANY_PRODUCER = -1;

  /** One whose id is never used again. */
  public static SealedTransaction withUniqueId(String id, long after) {
    return new SealedTransaction(id, ANY_PRODUCER, (short) 0, after);
  }

  public boolean hasUniqueId() {
    return producerId == ANY_PRODUCER;
  }

  public boolean isCoveredBy(long snapshot) {
    return after < snapshot;
  }
}
