package dev.streamq.row;

/** A row that cannot be decoded, computed or written. Says where it came from. */
public final class BadRowException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String doing;
  private final String reason;

  /** {@code doing} is such as "compute the column `x` for". */
  public BadRowException(String doing, String origin, String reason) {
    super(
        "Cannot " + doing + " " + origin + ": " + reason + (reason.endsWith(".") ? "" : "."),
        null,
        false,
        false);
    this.doing = doing;
    this.reason = reason;
  }

  public String doing() {
    return doing;
  }

  public String reason() {
    return reason;
  }
}
