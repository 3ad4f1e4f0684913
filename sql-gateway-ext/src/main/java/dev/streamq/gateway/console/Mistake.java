package dev.streamq.gateway.console;

import dev.streamq.error.Failures;
import dev.streamq.error.SourcePosition;

/**
 * An error, with its place in the script. That is the statement's start, if the message names none.
 */
record Mistake(String message, int line, int column) {
  static Mistake of(RuntimeException failure, SourcePosition statement) {
    String message = Failures.describe(failure);
    SourcePosition place = statement.orNamedIn(message);
    return new Mistake(message, place.line(), place.column());
  }
}
