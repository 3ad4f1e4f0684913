package dev.streamq.gateway.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.connector.source.split.SkippedRange;
import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.query.Event;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.query.Revision;
import dev.streamq.gateway.registry.catalog.CatalogStore;
import dev.streamq.job.kafka.DataSource;
import dev.streamq.job.options.Lineage;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.job.options.ReadFrom;
import dev.streamq.job.options.Secrets;
import dev.streamq.job.state.checkpoint.Directories;
import dev.streamq.job.state.checkpoint.Progress;
import dev.streamq.job.state.checkpoint.Snapshot;
import dev.streamq.runtime.skip.Skip;
import dev.streamq.runtime.skip.SkipRecord;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.TopicWrite;
import dev.streamq.yql.plan.YqlPlan;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What holds on every kind of database. */
abstract class RegistryTest {
  /** Of a database that is empty when a test begins. */
  abstract String url();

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
  void theInstallationKeepsItsId() {
    String id;
    try (Registry registry = open()) {
      id = registry.installationId();
    }
    try (Registry registry = open()) {
      assertThat(registry.installationId()).isEqualTo(id);
    }
  }

  @Test
  void aRegistryFromALaterReleaseIsRefused() {
    try (Dialect dialect = Dialect.of(url(), Secrets.NONE);
        Database database = new Database(dialect, 1)) {
      database.update("INSERT INTO schema_version VALUES (99)");
    }

    assertThatThrownBy(this::open).hasMessageContaining("version 99");
  }

  @Test
  void aSnapshotsRangesReplaceThoseBeforeAndAnOlderSnapshotChangesNothing() {
    try (Registry registry = open()) {
      registry.revise(null, query("1", "q"), definition(null), "");
      EventLog events = registry.events();
      events.absorb("1", 1, skipping(5, 1));
      events.absorb("1", 1, skipping(6, 2));
      events.absorb("1", 1, skipping(5, 1));
      assertThat(events.skipsOf("1", 0, null)).hasSize(2);

      events.absorb("1", 2, skipping(1, 1));
      events.absorb("1", 1, skipping(6, 2));
      assertThat(events.skipsOf("1", 0, null)).hasSize(3);
    }
  }

  @Test
  void theHistoryIsBoundedAndKeepsItsCounts() {
    try (Registry registry = open()) {
      registry.revise(null, query("1", "q"), definition(null), "");
      EventLog events = registry.events();
      IntStream.rangeClosed(1, 100)
          .forEach(generation -> events.absorb("1", generation, skipping(1, 30)));
      IntStream.range(0, EventLog.MAX_MILESTONES + 10)
          .forEach(i -> events.add("1", Event.of(i, Event.Kind.STARTED, "")));
      IntStream.range(0, 5)
          .forEach(i -> events.add("1", Event.of(9999, Event.Kind.FAILURE, "again")));

      assertThat(events.skipsOf("1", 0, null))
          .hasSizeLessThanOrEqualTo(EventLog.MAX_CLOSED_RANGES + 30);
      assertThat(events.skipsOf("1", 0, null).stream().mapToLong(Event::count).sum())
          .isEqualTo(3000);
      assertThat(events.of("1", 0, null))
          .filteredOn(event -> event.topic() == null)
          .hasSize(EventLog.MAX_MILESTONES)
          .last()
          .extracting(Event::count)
          .isEqualTo(5L);
    }
  }

  @Test
  void aStatementHearsOnlyOfWhatCameAfterItsWatch() {
    try (Registry registry = open()) {
      Query query = query("1", "q");
      Outcomes.Watch first = registry.outcomes().watch("1");
      registry.rejected(query, "first");
      Outcomes.Watch second = registry.outcomes().watch("1");
      assertThat(second.rejection(1)).isEmpty();
      registry.rejected(query, "second");

      assertThat(first.rejection(1)).hasValue("first");
      assertThat(second.rejection(1)).hasValue("second");
      assertThat(second.finalOffsets()).isEmpty();
    }
  }

  @Test
  void aFailureThatQuotesBinaryInputIsKept() {
    try (Registry registry = open()) {
      registry.revise(null, query("1", "q"), definition(null), "");
      registry.events().add("1", Event.of(Long.MAX_VALUE, Event.Kind.FAILURE, "a\0b 😀"));
      assertThat(registry.events().of("1", 0, null))
          .last()
          .extracting(Event::message)
          .asString()
          .matches("a.b 😀");
    }
  }

  @Test
  void aChangeToTheCatalogIsWholeOrNone() {
    CatalogStore.Key key = CatalogStore.Key.of(CatalogStore.Family.TABLE, "d", "t");
    try (Registry registry = open()) {
      CatalogStore catalog = registry.catalog();
      catalog.put(key, "first");
      catalog.put(key, "second");
      assertThatThrownBy(
              () ->
                  catalog.atomically(
                      () -> {
                        catalog.put(key, null);
                        throw new IllegalStateException("half done");
                      }))
          .hasMessage("half done");
      assertThat(catalog.keys()).containsExactly(key);
      assertThat(catalog.get(key)).hasValue("second");
    }
  }

  private static Progress skipping(long snapshot, int ranges) {
    List<Skip> skips =
        LongStream.range(0, ranges)
            .mapToObj(
                i ->
                    new Skip(
                        "t",
                        "",
                        0,
                        new SkippedRange(SkippedRange.Kind.BAD_ROW, 2 * i, 2 * i, 1, 1)))
            .toList();
    return new Progress(
        new Snapshot(Directories.qualified("unused"), snapshot, Instant.EPOCH),
        Map.of(),
        new SkipRecord(skips, List.of(), List.of(), List.of()),
        List.of(),
        Map.of(),
        Set.of(),
        Set.of(),
        false,
        Map.of(),
        Map.of(),
        Map.of());
  }

  Registry open() {
    return new Registry(url(), Secrets.NONE);
  }

  static Query query(String id, String name) {
    return Query.create(
        id, name, new Revision(1, new Lineage(1, ReadFrom.EARLIEST), true, true, false, List.of()));
  }

  static Definition definition(String source) {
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

  @Test
  void readingWaitsForNoWriterAndStoresNothing() throws Exception {
    try (Registry registry = open()) {
      Query query = query("1", "q");
      assertThat(registry.revise(null, query, definition(null), "")).isTrue();
      Progress newest = skipping(1, 2);
      registry.addDataSource(new DataSource("s", "here:1", Map.of()));
      registry.changeDataSource(
          "s",
          source -> {
            assertThat(
                    CompletableFuture.supplyAsync(
                            () -> registry.events().skipsOf(query.id(), 1, newest))
                        .join())
                .hasSize(2);
            return source;
          });
      assertThat(registry.events().skipsOf(query.id(), 1, null)).isEmpty();

      registry.events().absorb(query.id(), 1, skipping(2, 3));
      assertThat(registry.events().skipsOf(query.id(), 1, newest))
          .as("with an older snapshot")
          .hasSize(3);
      assertThat(registry.events().skipsOf(query.id(), 1, skipping(3, 4))).hasSize(4);
    }
  }
}
