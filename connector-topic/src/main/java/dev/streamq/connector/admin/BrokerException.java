package dev.streamq.connector.admin;

import org.jspecify.annotations.Nullable;

/** A broker did not answer or refused; the message is written for the user. */
public final class BrokerException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public BrokerException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
