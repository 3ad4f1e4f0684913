package dev.streamq.job.state.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.job.graph.JobBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueryCheckpointsTest {
  private static final String USED = "0a1b2c3d-0000-0000-0000-000000000001";
  private static final String UNUSED = "0a1b2c3d-0000-0000-0000-000000000002";

  @TempDir Path root;

  @Test
  void theNewestIsTheHighestCompleteOneAndTheSweepKeepsWhatItUses() throws IOException {
    write("chk-9/_metadata", UNUSED);
    write("chk-10/_metadata", "\0" + USED + "\0");
    write("chk-11/._metadata.inprogress", "");
    write("chk-9/" + USED, "");
    write("shared/" + UNUSED, "");
    QueryCheckpoints checkpoints =
        new QueryCheckpoints(Directories.qualified(root.toString()), "q");

    assertThat(checkpoints.newest(1)).map(Snapshot::id).contains(10L);
    assertThat(checkpoints.newest(2)).isEmpty();
    checkpoints.sweep(1, () -> {});

    try (Stream<Path> files = Files.walk(root)) {
      assertThat(
              files
                  .filter(Files::isRegularFile)
                  .map(file -> root.resolve("q/1").relativize(file).toString()))
          .containsExactlyInAnyOrder("chk-10/_metadata", "chk-9/" + USED);
    }
    assertThatThrownBy(() -> checkpoints.verify(checkpoints.newest(1).orElseThrow()))
        .hasMessageContaining("chk-10 is damaged");
  }

  private void write(String name, String content) throws IOException {
    Path file = root.resolve("q/1").resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, content);
  }

  @Test
  void aDirectoryThatFlinkWouldScatterIsRefused() {
    Configuration flink = Configuration.fromMap(Map.of("s3.entropy.key", "_entropy_"));

    assertThatThrownBy(
            () ->
                new JobBuilder(flink, Directories.qualified(root + "/_entropy_/state"), List.of()))
        .hasMessageContaining("s3.entropy.key");
  }
}
