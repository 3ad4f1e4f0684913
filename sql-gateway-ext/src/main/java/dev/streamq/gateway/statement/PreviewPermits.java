package dev.streamq.gateway.statement;

import dev.streamq.error.StreamQException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.function.SupplierWithException;

/** Lets only as many previews run at a time as the heap has room for. */
final class PreviewPermits {
  /** Enough for one that reaches its limits on windows, rows and one row's values. */
  private static final long HEAP_EACH = 1L << 30;

  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final int COUNT =
      (int) Math.max(1, Math.min(Runtime.getRuntime().maxMemory() / HEAP_EACH, 1000));
  private static final Semaphore PERMITS = new Semaphore(COUNT, true);
  private static final int FOLLOWS_EACH = 4;
  private static final Semaphore FOLLOWS = new Semaphore(COUNT * FOLLOWS_EACH);

  private PreviewPermits() {}

  /**
   * Returns what gives the permit back. A followed preview keeps less, but may keep it for days, so
   * nobody waits for one.
   */
  static Runnable toFollow() {
    if (!FOLLOWS.tryAcquire()) {
      throw new StreamQException(
          StreamQException.Code.UNAVAILABLE,
          "The gateway already follows "
              + COUNT * FOLLOWS_EACH
              + " previews, which is "
              + FOLLOWS_EACH
              + " for each GiB of its heap. End one of them. One whose client has gone ends with its session.");
    }
    return FOLLOWS::release;
  }

  static <T> T inTurn(SupplierWithException<T, InterruptedException> preview)
      throws InterruptedException {
    if (!PERMITS.tryAcquire(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)) {
      throw new StreamQException(
          StreamQException.Code.UNAVAILABLE,
          "The preview has waited a minute for others to end. The gateway runs one at a time for each GiB of its heap, and so "
              + COUNT
              + ". Try again, or give it more heap.");
    }
    try {
      return preview.get();
    } finally {
      PERMITS.release();
    }
  }
}
