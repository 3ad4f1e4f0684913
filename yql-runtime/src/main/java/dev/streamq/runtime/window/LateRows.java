package dev.streamq.runtime.window;

/** What a window does with a row whose windows have all closed. */
public enum LateRows {
  /** It is skipped, and reported. */
  DROP,
  /** It counts in the earliest window that is still open. */
  ADJUST
}
