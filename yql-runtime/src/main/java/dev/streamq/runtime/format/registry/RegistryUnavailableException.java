package dev.streamq.runtime.format.registry;

import java.io.UncheckedIOException;
import java.net.ConnectException;

/**
 * A schema registry does not answer, or will not for this login. That is an outage, and no
 * message's fault.
 */
public final class RegistryUnavailableException extends UncheckedIOException {
  private static final long serialVersionUID = 1L;

  RegistryUnavailableException(RegistryAccess registry, String reason) {
    super(
        "Cannot use the schema registry at " + registry + ": " + reason + ".",
        new ConnectException(reason));
  }
}
