package dev.streamq.gateway.registry;

import static dev.streamq.it.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Query;
import dev.streamq.it.harness.Postgres;
import dev.streamq.job.options.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("postgres")
class PostgresRegistryTest extends RegistryTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(1);
  private static final Duration LONG = Duration.ofHours(1);

  private final Postgres postgres = Postgres.shared();
  private final String url = postgres.newSchema();

  @Override
  String url() {
    return url;
  }

  @Test
  void theLeasePassesOnlyOnceItsHolderHasStoppedBelievingInIt() {
    try (Registry registry = open();
        Lease one = registry.lease("here", TIMEOUT);
        Lease other = registry.lease("here", TIMEOUT)) {
      Lease.Term first = one.renew().orElseThrow();
      assertThat(other.renew()).isEmpty();
      assertThat(one.renew()).containsSame(first);

      eventually(() -> assertThat(other.renew()).isPresent());
      assertThatThrownBy(first::require).hasMessageContaining("stopped reconciling");
      assertThat(one.renew()).isEmpty();

      eventually(() -> assertThat(one.renew()).isPresent());
      assertThatThrownBy(first::require)
          .as("an earlier term of the same gateway")
          .isInstanceOf(StreamQException.class);
    }
  }

  @Test
  void aLeaseThatIsGivenUpPassesAtOnce() {
    try (Registry registry = open();
        Lease other = registry.lease("here", LONG)) {
      try (Lease one = registry.lease("here", LONG)) {
        assertThat(one.renew()).isPresent();
        assertThat(other.renew()).isEmpty();
      }
      assertThat(other.renew()).isPresent();
    }
  }

  @Test
  void aGatewayWithAnotherClusterIsRefusedWhileTheHolderLives() throws InterruptedException {
    ScheduledExecutorService beats = Executors.newSingleThreadScheduledExecutor();
    try (Registry registry = open();
        Lease one = registry.lease("here", LONG);
        Lease patient = registry.lease("there", LONG);
        Lease later = registry.lease("there", TIMEOUT)) {
      one.renew();
      beats.scheduleWithFixedDelay(one::renew, 0, 50, TimeUnit.MILLISECONDS);
      assertThatThrownBy(patient::requireSameSite)
          .hasMessageContaining("with here, and this one has there");
      beats.shutdown();
      assertThat(beats.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
      later.requireSameSite();
      assertThat(later.renew()).isPresent();
      assertThatThrownBy(one::renew).hasMessageContaining("with there, and this one has here");
    } finally {
      beats.shutdownNow();
    }
  }

  @Test
  void aGatewayPausedInATransactionHoldsUpNoOtherForLong() {
    try (Registry paused = open();
        Registry other = open()) {
      assertThatThrownBy(
              () ->
                  paused
                      .catalog()
                      .atomically(
                          () -> {
                            paused.revise(null, query("1", "q"), definition(null), "");
                            return other.revise(null, query("2", "q"), definition(null), "");
                          }))
          .hasMessageContaining("Cannot use the registry");
      assertThat(paused.all()).extracting(Query::id).containsExactly("2");
    }
  }

  @Test
  void connectionsToAServerThatHasTurnedReadOnlyAreGivenUp() {
    try (Registry registry = open()) {
      postgres.sql("ALTER SYSTEM SET default_transaction_read_only = on");
      try {
        postgres.sql("SELECT pg_reload_conf()");
        // A new connection is made only to a server that takes writes.
        eventually(
            () ->
                assertThatThrownBy(
                        () ->
                            registry.revise(
                                null,
                                query(UUID.randomUUID().toString(), UUID.randomUUID().toString()),
                                definition(null),
                                ""))
                    .hasMessageContaining("targetServerType"));
      } finally {
        postgres.sql("ALTER SYSTEM RESET default_transaction_read_only");
        postgres.sql("SELECT pg_reload_conf()");
      }

      eventually(
          () ->
              assertThatCode(() -> registry.revise(null, query("1", "q"), definition(null), ""))
                  .doesNotThrowAnyException());
    }
  }

  @Test
  void thePasswordIsASecretThatIsReadAtEachConnection(@TempDir Path secrets) throws IOException {
    String guarded = url.replace("user=streamq", "user=" + Postgres.GUARDED_USER);
    assertThatThrownBy(() -> new Registry(guarded + "&password=first", Secrets.NONE))
        .hasMessageContaining("password_secret_name")
        .hasMessageNotContaining("first");

    postgres.setPassword("first");
    Files.writeString(secrets.resolve("db"), "first\n");
    try (Registry registry =
        new Registry(guarded + "&password_secret_name=db", new Secrets(secrets.toString()))) {
      postgres.setPassword("second");
      postgres.stop();
      postgres.start();
      eventually(
          () ->
              assertThatThrownBy(registry::all)
                  .hasMessageContaining("password authentication failed"));
      Files.writeString(secrets.resolve("db"), "second\n");
      assertThat(registry.all()).isEmpty();
    }
  }
}
