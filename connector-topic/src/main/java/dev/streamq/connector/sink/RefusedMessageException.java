package dev.streamq.connector.sink;

/**
 * An element whose message its topic will never take. Nothing was sent, and the sink can go on with
 * the next.
 */
public final class RefusedMessageException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String reason;

  /** {@code reason} is a clause, such as "it has no key". */
  public RefusedMessageException(String reason) {
    super("Cannot write a message: " + reason);
    this.reason = reason;
  }

  public String reason() {
    return reason;
  }
}
