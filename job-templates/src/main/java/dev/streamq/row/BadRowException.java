package dev.streamq.row;

import dev.streamq.value.BadValueException;

/** A row that cannot be computed or written. Says where it came from. */
public final class BadRowException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** {@code doing} is such as "compute the column `x`". */
  public BadRowException(String doing, String origin, BadValueException cause) {
    super("Cannot " + doing + " for " + origin + ": " + cause.getMessage() + ".", cause);
  }
}
