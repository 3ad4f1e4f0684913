package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Queries;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How the producer is set up. */
class ProducerTest extends EngineTest {
  @ParameterizedTest
  @ValueSource(strings = {Queries.COPY, "INSERT INTO u SELECT * FROM t"})
  void aLargeMessageIsWrittenToATopicThatTakesIt(String body) {
    List.of(in, out).forEach(topic -> kafka.configure(topic, "max.message.bytes", "12000000"));
    sql.run(rawTables("") + create(OFTEN, body));
    sql.run("INSERT INTO TOPIC $in VALUES ('small')");
    try (KafkaProducer<byte[], byte[]> producer =
        kafka.producer(Map.of("max.request.size", 12_000_000))) {
      producer.send(new ProducerRecord<>(in, new byte[10_000_000]));
    }
    eventually(
        () ->
            assertThat(kafka.messages(out))
                .extracting(message -> message.value().length)
                .containsExactly(5, 10_000_000));
  }

  @Test
  void writesThatOnlyTheLeaderAcknowledgesAreRefused() {
    sql.run(rawTables(", 'properties.acks' = '1'"));
    assertThat(
            List.of(
                sql.error(create(OFTEN, "INSERT INTO u SELECT * FROM t")),
                sql.error(
                    "CREATE EXTERNAL DATA SOURCE $s WITH (SOURCE_TYPE = 'Kafka', LOCATION = '"
                        + kafka.address()
                        + "', 'properties.acks' = '1')")))
        .allSatisfy(error -> assertThat(error).contains("'acks' is refused"));
  }

  private static String rawTables(String outputOptions) {
    return "CREATE TABLE t (v BYTES) WITH ('connector' = 'kafka', 'topic' = '$in', 'format' = 'raw'); CREATE TABLE u (v BYTES) WITH ('connector' = 'kafka', 'topic' = '$out', 'format' = 'raw'"
        + outputOptions
        + ");";
  }
}
