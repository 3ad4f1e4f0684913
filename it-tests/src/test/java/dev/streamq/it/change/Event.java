package dev.streamq.it.change;

import java.time.Instant;
import java.util.Random;

/** One message of a seeded stream. No two have the same time. */
record Event(String k, long ms, int v) {
  static final long START = Instant.parse("2020-01-01T00:00:00Z").toEpochMilli();
  private static final int STEP = 50;

  /** The event with that number, which may be up to 1.5 s out of order. */
  static Event numbered(int number, Random random, boolean inOrder) {
    return new Event(
        "k" + random.nextInt(6),
        START + STEP * (number - (inOrder ? 0 : random.nextInt(30)) + 30L) + number % STEP,
        random.nextInt(100));
  }

  String csv() {
    return k + "," + ms + "," + v;
  }
}
