package dev.streamq.plan;

/** What a query does with a bad record. */
public enum OnError {
  FAIL,
  SKIP,
  DEAD_LETTER
}
