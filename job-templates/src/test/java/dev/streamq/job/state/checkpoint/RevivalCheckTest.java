package dev.streamq.job.state.checkpoint;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RevivalCheckTest {
  private Path directory;
  private RevivalCheck check;

  @BeforeEach
  void buildAJobAfterAStop(@TempDir java.nio.file.Path generation) {
    directory = new Path(generation.toUri());
    write("savepoint-earlier/_metadata");
    write("_settled-4");
    check = RevivalCheck.of("job", directory);
  }

  @ParameterizedTest
  @ValueSource(strings = {"savepoint-own/_metadata", "_settled-6"})
  void aJobThatHasEndedFailsForGood(String file) {
    write(file);

    assertThatThrownBy(check::run).isInstanceOf(SuppressRestartsException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"chk-5/_metadata", "savepoint-unfinished/state"})
  void aJobThatHasNotEndedMayRestart(String file) {
    write(file);
    assertThatCode(check::run).doesNotThrowAnyException();

    Directories.delete(new Path(directory, "savepoint-earlier"));
    assertThatCode(check::run).doesNotThrowAnyException();
  }

  private void write(String file) {
    Directories.write(new Path(directory, file), new byte[0]);
  }
}
