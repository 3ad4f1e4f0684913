package dev.streamq.bench.speed;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.streamq.it.harness.Workspace;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.TimeWindows;

/** Kafka Streams, with tuned clients and Jackson, on RocksDB and its changelog. */
public final class StreamsPeer {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final ObjectReader WHOLE = JSON.readerFor(Whole.class);
  private static final ObjectReader PART = JSON.readerFor(Part.class);
  private static final Serde<byte[]> BYTES = Serdes.ByteArray();

  record Whole(
      long id, long auction, long bidder, long price, String channel, String url, long dateTime) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  record Part(long id, long auction, long price, long dateTime) {}

  record Match(long id, long auction, long price) {}

  record Reshaped(
      long id, long auction, long bidder, long euros, String channel, String url, long dateTime) {}

  record Total(String until, long auction, long bids, long total) {}

  private StreamsPeer() {}

  public static void main(String[] arguments) throws Exception {
    Assignment job = Assignment.of(arguments);
    StreamsBuilder builder = new StreamsBuilder();
    results(builder, job).to(job.output(), Produced.with(BYTES, BYTES));
    Properties settings = new Properties();
    settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, job.kafka());
    settings.put(StreamsConfig.APPLICATION_ID_CONFIG, job.output());
    settings.put(StreamsConfig.STATE_DIR_CONFIG, Path.of("state").toAbsolutePath().toString());
    settings.put(
        StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, job.workload().checkpointSeconds() * 1000);
    settings.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 64 << 20);
    Clients.CONSUMER.forEach(
        (key, value) -> settings.put(StreamsConfig.consumerPrefix(key), value));
    Clients.PRODUCER.forEach(
        (key, value) -> settings.put(StreamsConfig.producerPrefix(key), value));
    new KafkaStreams(builder.build(), settings).start();
  }

  private static KStream<byte[], byte[]> results(StreamsBuilder builder, Assignment job) {
    Consumed<byte[], byte[]> bytes = Consumed.with(BYTES, BYTES);
    return switch (job.workload().shape()) {
      case EXTRACT, DEDUPLICATE, INTERVAL_JOIN ->
          throw new IllegalArgumentException("This peer has no such query.");
      case COPY -> builder.stream(job.input(), bytes);
      case FILTER ->
          builder.stream(job.input(), bytes)
              .mapValues(StreamsPeer::part)
              .filter((key, bid) -> bid.auction() % 100 == 0)
              .mapValues(bid -> json(new Match(bid.id(), bid.auction(), bid.price())));
      case RESHAPE -> builder.stream(job.input(), bytes).mapValues(StreamsPeer::reshape);
      case HOP -> hop(builder, job);
    };
  }

  private static KStream<byte[], byte[]> hop(StreamsBuilder builder, Assignment job) {
    Serde<Part> bids =
        Serdes.serdeFrom((topic, bid) -> json(bid), (topic, message) -> part(message));
    return builder.stream(
            job.input(),
            Consumed.with(Serdes.String(), bids)
                .withTimestampExtractor((message, previous) -> ((Part) message.value()).dateTime()))
        .groupByKey(Grouped.with(Serdes.String(), bids))
        .windowedBy(
            TimeWindows.ofSizeAndGrace(
                    Duration.ofSeconds(job.workload().windowSeconds()),
                    Duration.ofMillis(Dataset.HOP_MILLIS))
                .advanceBy(Duration.ofMillis(Dataset.HOP_MILLIS)))
        .emitStrategy(EmitStrategy.onWindowClose())
        .aggregate(
            () -> new byte[2 * Long.BYTES],
            StreamsPeer::add,
            Materialized.with(Serdes.String(), BYTES))
        .toStream()
        .map(
            (window, sums) -> {
              ByteBuffer both = ByteBuffer.wrap(sums);
              return KeyValue.pair(
                  null,
                  json(
                      new Total(
                          window.window().endTime().toString(),
                          Long.parseLong(window.key()),
                          both.getLong(),
                          both.getLong())));
            });
  }

  private static byte[] add(String auction, Part bid, byte[] sums) {
    ByteBuffer before = ByteBuffer.wrap(sums);
    return ByteBuffer.allocate(sums.length)
        .putLong(before.getLong() + 1)
        .putLong(before.getLong() + bid.price())
        .array();
  }

  private static byte[] reshape(byte[] message) {
    Whole bid = Workspace.unchecked(() -> WHOLE.readValue(message));
    return json(
        new Reshaped(
            bid.id(),
            bid.auction(),
            bid.bidder(),
            bid.price() * 908 / 1000,
            bid.channel(),
            bid.url(),
            bid.dateTime()));
  }

  private static Part part(byte[] message) {
    return Workspace.unchecked(() -> PART.readValue(message));
  }

  private static byte[] json(Object value) {
    return Workspace.unchecked(() -> JSON.writeValueAsBytes(value));
  }
}
