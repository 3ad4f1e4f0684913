package dev.streamq.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.plan.KafkaCluster;
import dev.streamq.plan.Lineage;
import dev.streamq.plan.QueryOptions;
import dev.streamq.plan.QueryPlan;
import dev.streamq.plan.ReadFrom;
import dev.streamq.plan.TopicWrite;
import dev.streamq.plan.YqlPlan;
import dev.streamq.query.Definition;
import dev.streamq.query.Query;
import dev.streamq.query.Revision;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RegistryTest {
  @TempDir Path directory;

  @Test
  void aRecordIsReplacedOnlyIfItHasNotChanged() {
    try (Registry registry = open()) {
      Query first = query("1", "q");
      assertThat(registry.revise(null, first, definition(null), "")).isTrue();
      assertThat(registry.revise(null, query("2", "q"), definition(null), ""))
          .as("the same name again")
          .isFalse();

      assertThat(registry.replace(first, first.edit(next -> next.restarts = 1))).isTrue();
      assertThat(registry.replace(first, first.edit(next -> next.restarts = 2))).isFalse();
      assertThat(registry.all()).containsExactly(first.edit(next -> next.restarts = 1));
    }
  }

  @Test
  void aRevisionThatNamesAMissingDataSourceLeavesNothing() {
    try (Registry registry = open()) {
      assertThatThrownBy(() -> registry.revise(null, query("1", "q"), definition("gone"), ""))
          .hasMessageContaining("`gone` does not exist");
      assertThat(registry.all()).isEmpty();
    }
  }

  @Test
  void oneGatewayAtATimeAndTheInstallationKeepsItsId() {
    String id;
    try (Registry registry = open()) {
      id = registry.installationId();
      assertThatThrownBy(this::open).hasMessageContaining("Another gateway");
    }
    try (Registry registry = open()) {
      assertThat(registry.installationId()).isEqualTo(id);
    }
  }

  @Test
  void aRegistryFromALaterReleaseIsRefused() {
    try (Database database = new Database(url())) {
      database.update("INSERT INTO schema_version VALUES (99)");
    }

    assertThatThrownBy(this::open).hasMessageContaining("version 99");
  }

  private Registry open() {
    return new Registry(url());
  }

  private String url() {
    return "jdbc:sqlite:" + directory.resolve("registry.db");
  }

  private static Query query(String id, String name) {
    return Query.create(
        id, name, new Revision(1, new Lineage(1, ReadFrom.EARLIEST), true, true, false, List.of()));
  }

  private static Definition definition(String source) {
    QueryPlan plan =
        new QueryPlan(
            new YqlPlan(List.of(), List.of()),
            List.of(),
            List.of(new TopicWrite(KafkaCluster.of(source), List.of("t"), null)),
            false,
            null,
            List.of(),
            List.of());
    return new Definition("", QueryOptions.DEFAULTS.toJson(), plan.toJson(), Instant.EPOCH);
  }
}
