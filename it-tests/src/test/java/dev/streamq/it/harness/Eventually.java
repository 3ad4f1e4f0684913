package dev.streamq.it.harness;

import java.time.Duration;
import org.awaitility.Awaitility;

/** Waits on a condition. The timeout only bounds a test that has failed. */
public final class Eventually {
  /**
   * Beside a chaos test, which fills two cores by itself, a JVM can take over a minute to start.
   */
  private static final Duration TIMEOUT = Duration.ofMinutes(4);

  private Eventually() {}

  public static void eventually(org.awaitility.core.ThrowingRunnable assertions) {
    eventually(TIMEOUT, assertions);
  }

  public static void eventually(Duration timeout, org.awaitility.core.ThrowingRunnable assertions) {
    Awaitility.await()
        .atMost(timeout)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(100))
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .untilAsserted(assertions);
  }
}
