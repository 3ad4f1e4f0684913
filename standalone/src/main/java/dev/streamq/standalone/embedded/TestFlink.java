package dev.streamq.standalone.embedded;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.function.FunctionUtils;
import org.jspecify.annotations.Nullable;

/**
 * The Flink of {@code streamq test}, which starts when a test first needs it, and a directory for
 * its files.
 */
public final class TestFlink implements AutoCloseable {
  private final Path directory = Files.createTempDirectory("streamq-test");
  private @Nullable EmbeddedFlink flink;

  public TestFlink() throws IOException {}

  public URI scratch() {
    return directory.toUri();
  }

  public MiniCluster cluster() {
    if (flink == null) {
      flink =
          FunctionUtils.uncheckedSupplier(
                  () ->
                      new EmbeddedFlink(
                          0,
                          new Configuration()
                              .set(CoreOptions.TMP_DIRS, directory.toString())
                              .set(WebOptions.TMP_DIR, directory.toString())))
              .get();
    }
    return flink.cluster();
  }

  @Override
  public void close() throws Exception {
    if (flink != null) {
      flink.close();
    }
    FileUtils.deleteDirectory(directory.toFile());
  }
}
