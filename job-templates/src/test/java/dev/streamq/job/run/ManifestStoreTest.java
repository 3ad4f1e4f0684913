package dev.streamq.job.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.GivenOptions;
import dev.streamq.job.options.Lineage;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.job.options.ReadFrom;
import dev.streamq.job.options.Started;
import dev.streamq.job.state.checkpoint.Directories;
import dev.streamq.job.state.handover.Changes;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.TopicWrite;
import dev.streamq.yql.plan.YqlPlan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManifestStoreTest {
  private static final String VERSION_2 =
      """
      {"formatVersion":2,"queryId":"0123456789abcdef01234567","name":"q","attempt":2,"plan":"{}",\
      "lineage":{"generation":1,"readFrom":{"value":"EARLIEST"},"replays":false,"predecessors":{}},\
      "started":{"generation":1,"checkpointed":true},"startedPlan":"{}",\
      "transactionalClusters":[{"dataSource":"s","properties":{}}]}""";
  private static final Manifest MANIFEST =
      new Manifest(
          "0123456789abcdef01234567",
          "q",
          2,
          "{}",
          new Lineage(1, ReadFrom.EARLIEST),
          new Started(1, true),
          "{}",
          List.of(KafkaCluster.of("s")),
          null);

  @TempDir Path directory;

  @Test
  void readsVersion2AndPassesOverAWriteThatWasCutShort() throws IOException {
    Files.writeString(directory.resolve("manifest-9.json"), VERSION_2);
    Files.writeString(directory.resolve("manifest-10.json"), "");

    assertThat(store().load()).contains(MANIFEST);
  }

  @Test
  void ofTwoRacingCommandsOnlyOneMayWrite() {
    ManifestStore first = store();
    ManifestStore second = store();
    assertThat(List.of(first.load(), second.load())).allMatch(Optional::isEmpty);

    first.save(MANIFEST);

    assertThatThrownBy(() -> second.save(MANIFEST)).hasMessageContaining("Another command");
    assertThat(store().load()).contains(MANIFEST);
  }

  @Test
  void goingBackAfterAChangeThatNeverStartedKeepsTheState() {
    GivenOptions given = new GivenOptions(QueryOptions.DEFAULTS, null, false);
    Changes changes =
        new Changes(
            new DataSources(null, name -> Optional.empty()), () -> fail("No snapshot is needed"));
    QueryPlan original = plan("a");
    Manifest failedChange =
        Manifest.first("q", given, original)
            .afterStart(true)
            .next(new GivenOptions(given.lasting(), null, true), plan("b"), changes);

    assertThat(failedChange.lineage().generation()).isEqualTo(2);
    assertThat(failedChange.next(given, original, changes).lineage().generation()).isEqualTo(1);
  }

  @Test
  void checkpointsWithoutAManifestAreNoFreshStart() throws IOException {
    Files.createDirectory(directory.resolve(MANIFEST.queryId()));

    assertThatThrownBy(() -> store().load()).hasMessageContaining("no manifest");
  }

  private ManifestStore store() {
    return new ManifestStore(Directories.qualified(directory.toString()));
  }

  private static QueryPlan plan(String target) {
    return new QueryPlan(
        new YqlPlan(List.of(), List.of()),
        List.of(),
        List.of(new TopicWrite(KafkaCluster.of(null), List.of(target), null)),
        false,
        null,
        List.of("its window"),
        List.of());
  }
}
