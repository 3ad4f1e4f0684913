package dev.streamq.it.conformance;

import dev.streamq.connector.config.Position;
import dev.streamq.connector.format.MessageDecoder;
import dev.streamq.connector.source.TopicSource;
import dev.streamq.connector.source.TopicSourceBuilder;
import dev.streamq.it.harness.Kafka;
import java.net.URL;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.configuration.MetricOptions;
import org.apache.flink.connector.testframe.environment.MiniClusterTestEnvironment;
import org.apache.flink.connector.testframe.external.ExternalContextFactory;
import org.apache.flink.connector.testframe.external.ExternalSystemSplitDataWriter;
import org.apache.flink.connector.testframe.external.source.DataStreamSourceExternalContext;
import org.apache.flink.connector.testframe.external.source.TestingSourceSettings;
import org.apache.flink.connector.testframe.junit.annotations.TestContext;
import org.apache.flink.connector.testframe.junit.annotations.TestEnv;
import org.apache.flink.connector.testframe.junit.annotations.TestSemantics;
import org.apache.flink.connector.testframe.testsuites.SourceTestSuiteBase;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;

/** Flink's own test suite for sources. */
@SuppressWarnings("unused") // The suite finds its fields by their annotations.
class TopicSourceSuiteTest extends SourceTestSuiteBase<String> {
  @TestEnv
  MiniClusterTestEnvironment flink =
      new MiniClusterTestEnvironment(
          new MiniClusterResourceConfiguration.Builder()
              .setConfiguration(
                  Loopback.configuration()
                      .set(MetricOptions.METRIC_FETCHER_UPDATE_INTERVAL, Duration.ofMillis(200)))
              .setNumberTaskManagers(1)
              .setNumberSlotsPerTaskManager(6)
              .withHaLeadershipControl()
              .build());

  @TestSemantics CheckpointingMode[] semantics = {CheckpointingMode.EXACTLY_ONCE};

  @TestContext ExternalContextFactory<OneTopic> topic = testName -> new OneTopic();

  /** A topic with a partition for each of the suite's splits. */
  static final class OneTopic implements DataStreamSourceExternalContext<String> {
    private final Kafka kafka = Kafka.shared();
    private final String name = "suite-" + UUID.randomUUID();
    private int partitions;

    @Override
    public Source<String, ?, ?> createSource(TestingSourceSettings settings) {
      TopicSourceBuilder<String> source =
          TopicSource.builder(MessageDecoder.value(new SimpleStringSchema()))
              .bootstrapServers(kafka.address())
              .topics(name)
              .startAt(Position.earliest());
      return (settings.getBoundedness() == Boundedness.BOUNDED
              ? source.stopAt(Position.latest())
              : source)
          .build();
    }

    @Override
    public ExternalSystemSplitDataWriter<String> createSourceSplitDataWriter(
        TestingSourceSettings settings) {
      int partition = partitions++;
      if (partition == 0) {
        kafka.create(name, 1);
      } else {
        kafka.grow(name, partitions);
      }
      return new ExternalSystemSplitDataWriter<>() {
        @Override
        public void writeRecords(List<String> records) {
          try (Kafka writer = new Kafka(kafka.address())) {
            writer.send(name, partition, records);
          }
        }

        @Override
        public void close() {
          // Each write has its own producer.
        }
      };
    }

    @Override
    public List<String> generateTestData(TestingSourceSettings settings, int split, long seed) {
      Random random = new Random(seed);
      return random
          .longs(100 + random.nextInt(200))
          .mapToObj(value -> split + ":" + value)
          .toList();
    }

    @Override
    public TypeInformation<String> getProducedType() {
      return Types.STRING;
    }

    @Override
    public List<URL> getConnectorJarPaths() {
      return List.of();
    }

    @Override
    public void close() {
      kafka.delete(name);
    }
  }
}
