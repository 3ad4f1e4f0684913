package dev.streamq.bench.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamq.it.harness.Apicurio;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Workspace;
import dev.streamq.runtime.format.registry.Framing;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Seeded bids, each a function of its number. They come at 10,000 a second of event time, up to a
 * second out of order.
 *
 * @param keyed whether the auction is the message's key, which spares Kafka Streams a repartition
 */
record Dataset(int messages, int auctions, int partitions, boolean keyed, Style style) {
  /** The messages of one hop. Progress is measured, and output checked, in these steps. */
  static final int STEP = 50_000;

  static final long HOP_MILLIS = 5000;
  static final long START = Instant.parse("2026-01-01T00:00:00Z").toEpochMilli();

  private static final long SEED = 1;
  private static final Schema AVRO =
      SchemaBuilder.record("Bid")
          .fields()
          .requiredLong("id")
          .requiredLong("auction")
          .requiredLong("bidder")
          .requiredLong("price")
          .requiredString("channel")
          .requiredString("url")
          .requiredLong("dateTime")
          .endRecord();
  private static final int DISORDER_MILLIS = 1000;
  private static final List<String> CHANNELS = List.of("Google", "Facebook", "Baidu", "Apple");
  private static final List<String> FOREIGN_CHANNELS =
      List.of("Яндекс Маркет", "淘宝网", "Straße & Café", "ショッピング");

  /** How a dataset differs from the easiest case. */
  enum Style {
    PLAIN,
    ISO_TIMES,
    NON_ASCII,
    SHUFFLED_KEYS,
    LZ4,
    HOT_KEY,
    AVRO,
    /** See {@link NestedBids}. */
    NESTED,
    /** See {@link WideBids}. */
    WIDE
  }

  String topic() {
    return "bids-" + messages + "-" + auctions + "-" + partitions + "-" + keyed + "-" + style;
  }

  int steps() {
    return messages / STEP;
  }

  Bid bid(long id) {
    SplittableRandom random = new SplittableRandom(SEED << 40 | id);
    long auction = style == Style.HOT_KEY && random.nextBoolean() ? 0 : random.nextInt(auctions);
    boolean foreign = style == Style.NON_ASCII;
    return new Bid(
        id,
        auction,
        random.nextInt(1_000_000),
        random.nextInt(100, 10_000_000),
        (foreign ? FOREIGN_CHANNELS : CHANNELS).get(random.nextInt(CHANNELS.size())),
        "https://bids.example/"
            + (foreign ? "товары" : "catalogue")
            + "/item.htm?query=1&session="
            + Long.toHexString(random.nextLong() | Long.MIN_VALUE),
        START + id / 10 + random.nextInt(DISORDER_MILLIS));
  }

  byte[] json(Bid bid) {
    if (style == Style.NESTED) {
      return NestedBids.json(bid).getBytes(UTF_8);
    }
    String[] members = {
      "\"id\":" + bid.id(),
      "\"auction\":" + bid.auction(),
      "\"bidder\":" + bid.bidder(),
      "\"price\":" + bid.price(),
      "\"channel\":\"" + bid.channel() + '"',
      "\"url\":\"" + bid.url() + '"',
      "\"dateTime\":"
          + (style == Style.ISO_TIMES ? "\"" + Instant.ofEpochMilli(bid.time()) + '"' : bid.time())
    };
    if (style == Style.SHUFFLED_KEYS) {
      Collections.shuffle(Arrays.asList(members), new Random(bid.price()));
    }
    return ("{"
            + String.join(",", members)
            + (style == Style.WIDE ? WideBids.members(bid) : "")
            + "}")
        .getBytes(UTF_8);
  }

  private static byte[] avro(Bid bid, int schemaId) {
    GenericData.Record row = new GenericData.Record(AVRO);
    List<Object> values =
        List.of(
            bid.id(),
            bid.auction(),
            bid.bidder(),
            bid.price(),
            bid.channel(),
            bid.url(),
            bid.time());
    IntStream.range(0, values.size()).forEach(i -> row.put(i, values.get(i)));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    return Workspace.unchecked(
        () -> {
          new GenericDatumWriter<>(AVRO)
              .write(row, EncoderFactory.get().directBinaryEncoder(bytes, null));
          return Framing.framed(schemaId, bytes.toByteArray());
        });
  }

  ProducerRecord<byte[], byte[]> message(String topic, long id) {
    return message(topic, id, this::json);
  }

  private ProducerRecord<byte[], byte[]> message(
      String topic, long id, Function<Bid, byte[]> value) {
    Bid bid = bid(id);
    return keyed
        ? new ProducerRecord<>(
            topic,
            (int) (bid.auction() % partitions),
            Long.toString(bid.auction()).getBytes(UTF_8),
            value.apply(bid))
        : new ProducerRecord<>(topic, (int) (id % partitions), null, value.apply(bid));
  }

  void load(Kafka kafka) {
    kafka.create(topic(), partitions);
    Properties settings = Clients.producer(kafka.address());
    settings.put("compression.type", style == Style.LZ4 ? "lz4" : "none");
    settings.put("linger.ms", "200");
    try (KafkaProducer<byte[], byte[]> producer =
        new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
      String topic = topic();
      int schemaId =
          style == Style.AVRO
              ? Apicurio.shared().register(topic + "-value", "AVRO", AVRO.toString())
              : 0;
      for (int id = 0; id < messages; id++) {
        producer.send(
            message(topic, id, bid -> style == Style.AVRO ? avro(bid, schemaId) : json(bid)));
      }
    }
  }
}
