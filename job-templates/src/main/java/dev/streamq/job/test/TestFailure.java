package dev.streamq.job.test;

import dev.streamq.error.SourcePosition;

/** Ends a test. */
final class TestFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;
  final int line;

  TestFailure(SourcePosition position, String message) {
    super(message);
    this.line = position.line();
  }
}
