package dev.streamq.it.harness;

import static dev.streamq.it.harness.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.standalone.embedded.EmbeddedBroker;
import dev.streamq.standalone.embedded.Ports;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.AppInfoParser;

/** A real broker, seen as any client sees it. */
public final class Kafka implements AutoCloseable {
  private static Kafka shared;

  private final String address;
  private final Admin admin;
  private final KafkaProducer<byte[], byte[]> producer;

  public Kafka(String address) {
    this.address = address;
    this.admin = Admin.create(Map.of("bootstrap.servers", address));
    this.producer = producer(Map.of());
  }

  /** The broker that tests share: in a container where Docker answers, else in this JVM. */
  public static synchronized Kafka shared() {
    if (shared == null) {
      boolean docker = org.testcontainers.DockerClientFactory.instance().isDockerAvailable();
      System.out.println(
          "Tests use " + (docker ? "Kafka in a container." : "the embedded Kafka broker."));
      shared =
          new Kafka(
              docker
                  ? container()
                  : Workspace.unchecked(
                          () -> new EmbeddedBroker(Workspace.newDirectory("kafka"), Ports.free()))
                      .address());
    }
    return shared;
  }

  private static String container() {
    org.testcontainers.kafka.KafkaContainer container =
        new org.testcontainers.kafka.KafkaContainer("apache/kafka:" + AppInfoParser.getVersion())
            .withEnv("KAFKA_AUTO_CREATE_TOPICS_ENABLE", "false");
    container.setPortBindings(List.of(Ports.HOST + ":" + Ports.free() + ":9092"));
    container.start();
    return container.getBootstrapServers();
  }

  public String address() {
    return address;
  }

  public <T> T ask(Function<Admin, KafkaFuture<T>> request) {
    return Workspace.unchecked(() -> request.apply(admin).get());
  }

  public void create(String topic, int partitions) {
    ask(
        client ->
            client
                .createTopics(
                    List.of(
                        new NewTopic(topic, Optional.of(partitions), Optional.empty())
                            .configs(Map.of("retention.ms", "-1"))))
                .all());
    awaitPartitions(topic, partitions);
  }

  public void delete(String topic) {
    ask(client -> client.deleteTopics(List.of(topic)).all());
    eventually(() -> assertThat(topics()).doesNotContain(topic));
  }

  public void grow(String topic, int partitions) {
    ask(
        client ->
            client.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions))).all());
    awaitPartitions(topic, partitions);
  }

  /** Does what retention does. */
  public void expireBelow(String topic, int partition, long offset) {
    ask(
        client ->
            client
                .deleteRecords(
                    Map.of(
                        new TopicPartition(topic, partition), RecordsToDelete.beforeOffset(offset)))
                .all());
  }

  public void configure(String topic, String key, String value) {
    configure(new ConfigResource(ConfigResource.Type.TOPIC, topic), key, value);
  }

  private void configure(ConfigResource resource, String key, String value) {
    ask(
        client ->
            client
                .incrementalAlterConfigs(
                    Map.of(
                        resource,
                        List.of(
                            new AlterConfigOp(
                                new ConfigEntry(key, value), AlterConfigOp.OpType.SET))))
                .all());
    eventually(
        () ->
            assertThat(
                    ask(client -> client.describeConfigs(List.of(resource)).all())
                        .get(resource)
                        .get(key))
                .extracting(ConfigEntry::value)
                .isEqualTo(value));
  }

  public void configureBrokers(String key, String value) {
    configure(new ConfigResource(ConfigResource.Type.BROKER, ""), key, value);
  }

  public Set<String> topics() {
    return ask(client -> client.listTopics().names());
  }

  public Collection<GroupListing> groups() {
    return ask(client -> client.listGroups().all());
  }

  public List<String> transactionalIds() {
    return ask(client -> client.listTransactions().all()).stream()
        .map(TransactionListing::transactionalId)
        .toList();
  }

  public List<String> openTransactions() {
    return ask(
            client ->
                client
                    .listTransactions(
                        new ListTransactionsOptions()
                            .filterStates(List.of(TransactionState.ONGOING)))
                    .all())
        .stream()
        .map(TransactionListing::transactionalId)
        .toList();
  }

  public void send(String topic, String... values) {
    send(topic, 0, List.of(values));
  }

  public void send(String topic, int partition, List<String> values) {
    send(
        values.stream()
            .map(value -> new ProducerRecord<byte[], byte[]>(topic, partition, null, bytes(value)))
            .toList());
  }

  public void send(List<ProducerRecord<byte[], byte[]>> messages) {

    messages.stream().map(producer::send).toList().forEach(sent -> Workspace.unchecked(sent::get));
  }

  /** As a job leaves it that dies with its TaskManager. */
  public void leaveTransactionOpen(String id, String topic) {
    try (KafkaProducer<byte[], byte[]> dead =
        producer(Map.of("transactional.id", id, "transaction.timeout.ms", 900_000))) {
      dead.initTransactions();
      dead.beginTransaction();
      Workspace.unchecked(dead.send(new ProducerRecord<>(topic, bytes("never committed")))::get);
      // An orderly close would abort it.
      dead.close(Duration.ZERO);
    }
  }

  public KafkaProducer<byte[], byte[]> producer(Map<String, Object> more) {
    Map<String, Object> config =
        new HashMap<>(
            Map.of("bootstrap.servers", address, "linger.ms", "0", "metadata.max.age.ms", "1000"));
    config.putAll(more);
    return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** The committed values that the topic holds now. */
  public List<String> values(String topic) {
    return messages(topic).stream().map(message -> text(message.value())).toList();
  }

  public List<String> uncommittedValues(String topic) {
    return read(topic, "read_uncommitted").stream().map(message -> text(message.value())).toList();
  }

  public List<ConsumerRecord<byte[], byte[]>> messages(String topic) {
    return read(topic, "read_committed");
  }

  public KafkaConsumer<byte[], byte[]> consumer(String topic, String isolation) {
    KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            Map.<String, Object>of(
                "bootstrap.servers",
                address,
                "isolation.level",
                isolation,
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                "10",
                "max.poll.records",
                "10000"),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer());
    consumer.assign(
        consumer.partitionsFor(topic).stream()
            .map(partition -> new TopicPartition(topic, partition.partition()))
            .toList());
    return consumer;
  }

  private List<ConsumerRecord<byte[], byte[]>> read(String topic, String isolation) {
    List<ConsumerRecord<byte[], byte[]>> messages = new ArrayList<>();
    try (KafkaConsumer<byte[], byte[]> consumer = consumer(topic, isolation)) {
      Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
      while (ends.entrySet().stream()
          .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
        consumer.poll(Duration.ofMillis(20)).forEach(messages::add);
      }
    }
    return messages;
  }

  /** Until the leaders serve: a producer that writes earlier can lose its place in its sequence. */
  private void awaitPartitions(String topic, int partitions) {
    eventually(() -> assertThat(topics()).contains(topic));
    eventually(
        () ->
            assertThat(
                    ask(client -> client.describeTopics(List.of(topic)).allTopicNames())
                        .get(topic)
                        .partitions())
                .hasSize(partitions));
    ask(
        client ->
            client
                .listOffsets(
                    IntStream.range(0, partitions)
                        .boxed()
                        .collect(
                            toMap(
                                index -> new TopicPartition(topic, index),
                                index -> OffsetSpec.latest())))
                .all());
  }

  public static byte[] bytes(String text) {
    return text == null ? null : text.getBytes(UTF_8);
  }

  public static String text(byte[] bytes) {
    return bytes == null ? null : new String(bytes, UTF_8);
  }

  public static String header(ConsumerRecord<byte[], byte[]> message, String name) {
    Header header = message.headers().lastHeader(name);
    return header == null ? null : text(header.value());
  }

  /** The numbers from {@code first} to {@code last}, as messages. */
  public static List<String> numbers(int first, int last) {
    return IntStream.rangeClosed(first, last).mapToObj(Integer::toString).toList();
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
    admin.close(Duration.ZERO);
  }
}
