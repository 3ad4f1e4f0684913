package dev.streamq.job.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.yql.plan.KafkaCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DefaultClusterTest {
  @TempDir private Path secrets;

  private DataSources with(String options) {
    return DataSources.of(
        Configuration.fromMap(
            Map.of(
                "streamq.kafka",
                "default.invalid:1",
                "streamq.secrets-dir",
                secrets.toString(),
                "streamq.kafka-options",
                options)),
        name -> Optional.empty());
  }

  @Test
  void itsPasswordGoesToNoOtherAddress() throws IOException {
    Files.writeString(secrets.resolve("kafka"), "hush");
    DataSources sources = with("{AUTH_METHOD: PLAIN, LOGIN: me, PASSWORD_SECRET_NAME: kafka}");
    Map<String, String> elsewhere = Map.of("bootstrap.servers", "other.invalid:1");

    assertThat(sources.clientProperties(KafkaCluster.of(null)).get("sasl.jaas.config"))
        .contains("hush");
    assertThat(sources.clientProperties(new KafkaCluster(null, elsewhere))).isEqualTo(elsewhere);
  }

  @Test
  void aMistakeNamesTheSetting() {
    assertThatThrownBy(() -> with("{USE_TSL: true}"))
        .hasMessageContainingAll("streamq.kafka-options", "Unknown option USE_TSL")
        .hasMessageNotContaining("line 1");
  }
}
