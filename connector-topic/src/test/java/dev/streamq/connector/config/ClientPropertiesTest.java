package dev.streamq.connector.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientPropertiesTest {
  @ParameterizedTest
  @CsvSource({
    "group.id, g",
    "group.instance.id, i",
    "enable.auto.commit, TRUE",
    "commit.offsets.on.checkpoint, true",
    "auto.offset.reset, latest",
    "isolation.level, read_uncommitted",
    "allow.auto.create.topics, true"
  })
  void aPropertyThatWouldCommitOrSkipIsRefused(String key, String value) {
    assertThatThrownBy(
            () -> ClientProperties.consumer(Map.of("bootstrap.servers", "h:1", key, value)))
        .hasMessageContaining("'" + key + "' is refused");
  }

  @Test
  void aConsumerHasNoGroupAndReadsCommitted() {
    assertThat(
            ClientProperties.consumer(Map.of("bootstrap.servers", "h:1", "fetch.min.bytes", "5")))
        .doesNotContainKey("group.id")
        .containsAllEntriesOf(
            Map.of(
                "enable.auto.commit",
                "false",
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "none",
                "fetch.min.bytes",
                "5"));
  }

  @Test
  void aProducerMustWaitForAcknowledgements() {
    assertThatThrownBy(
            () -> ClientProperties.producer(Map.of("bootstrap.servers", "h:1", "acks", "0")))
        .hasMessageContaining("'acks' is refused");
  }

  @Test
  void everyReplicaAcknowledgesWhateverAStoredQuerySays() {
    assertThat(ClientProperties.producer(Map.of("bootstrap.servers", "h:1", "acks", "1")))
        .containsEntry("acks", "all");
  }
}
