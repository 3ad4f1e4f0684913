package dev.streamq.connector.table;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

class MessageMetadataTest {
  @Test
  void aMessageWithoutATimestampHasNull() {
    assertThat(MessageMetadata.TIMESTAMP.read(new ConsumerRecord<>("t", 0, 0, null, new byte[0])))
        .isNull();
    assertThat(MessageMetadata.readable().get("timestamp").getLogicalType().isNullable()).isTrue();
  }
}
