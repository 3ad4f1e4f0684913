package dev.streamq.it.harness;

import static dev.streamq.it.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.statement.backup.Transfer;
import dev.streamq.gateway.statement.backup.Transfers;
import dev.streamq.standalone.shell.Gateway;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/**
 * Asks a gateway for backups and restores, as the commands do. Each returns its report, or throws
 * its error.
 */
public record Backups(URI gateway) {
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  public String backUp(Object to, String... queries) {
    return run(
        Transfers.BACKUP_PATH, new Transfers.Request(to.toString(), List.of(queries), false));
  }

  public String restore(Object from, boolean stopped, String... queries) {
    return run(
        Transfers.RESTORE_PATH, new Transfers.Request(from.toString(), List.of(queries), stopped));
  }

  private String run(String path, Transfers.Request request) {
    Gateway client = new Gateway(gateway, null);
    Transfers.Question question =
        new Transfers.Question(client.post(path, request, Transfer.State.class, TIMEOUT).id());
    Supplier<Transfer.State> state =
        () -> client.post(Transfers.STATE_PATH, question, Transfer.State.class, TIMEOUT);
    eventually(() -> assertThat(state.get()).matches(Transfer.State::hasEnded));
    if (state.get().error() != null) {
      throw StreamQException.invalid(state.get().error());
    }
    return String.join("\n", state.get().report());
  }
}
