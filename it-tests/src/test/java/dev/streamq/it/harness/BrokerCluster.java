package dev.streamq.it.harness;

import static dev.streamq.it.harness.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.streamq.standalone.embedded.Ports;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/**
 * Three brokers with stock settings, each a process. Topics have three replicas, of which two must
 * take a message. Clients reach each broker through a proxy.
 */
public final class BrokerCluster implements AutoCloseable {
  public static final int SIZE = 3;

  private final Path directory;
  private final List<Proxy> proxies = new ArrayList<>();
  private final Child[] brokers = new Child[SIZE];

  /** Starts them without waiting. */
  public BrokerCluster(Path directory) throws Exception {
    this.directory = directory;
    int[] controllers = IntStream.generate(Ports::free).limit(SIZE).toArray();
    String voters =
        IntStream.range(0, SIZE)
            .mapToObj(id -> id + "@" + Ports.HOST + ":" + controllers[id])
            .collect(joining(","));
    String clusterId = Uuid.randomUuid().toString();
    for (int id = 0; id < SIZE; id++) {
      int clients = Ports.free();
      proxies.add(new Proxy(clients));
      String logs = directory.resolve("kafka-" + id).toString();
      Files.writeString(
          directory.resolve("kafka-" + id + ".properties"),
          """
          node.id=%d
          process.roles=broker,controller
          controller.quorum.voters=%s
          controller.listener.names=CONTROLLER
          inter.broker.listener.name=BROKERS
          listener.security.protocol.map=CLIENTS:PLAINTEXT,BROKERS:PLAINTEXT,CONTROLLER:PLAINTEXT
          listeners=CLIENTS://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d,BROKERS://127.0.0.1:%d
          advertised.listeners=BROKERS://127.0.0.1:%<d,CLIENTS://127.0.0.1:%d
          log.dirs=%s
          default.replication.factor=3
          min.insync.replicas=2
          """
              .formatted(
                  id,
                  voters,
                  clients,
                  controllers[id],
                  Ports.free(),
                  proxies.get(id).port(),
                  logs));
      new Formatter()
          .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
          .setNodeId(id)
          .setClusterId(clusterId)
          .addDirectory(logs)
          .setMetadataLogDirectory(logs)
          .setControllerListenerName("CONTROLLER")
          .setReleaseVersion(MetadataVersion.latestProduction())
          .run();
      start(id);
    }
  }

  public void start(int id) {
    brokers[id] =
        Child.java(
            directory,
            "broker" + id,
            Map.of(),
            System.getProperty("java.class.path"),
            List.of(
                "-Xmx1g",
                "-Dstreamq.log.file=" + directory.resolve("kafka-" + id + ".log"),
                "-Dlog4j2.configurationFile=" + System.getProperty("log4j2.configurationFile"),
                "kafka.Kafka",
                "kafka-" + id + ".properties"));
  }

  public Child broker(int id) {
    return brokers[id];
  }

  public List<Proxy> proxies() {
    return proxies;
  }

  public String address() {
    return proxies.stream().map(proxy -> Ports.HOST + ":" + proxy.port()).collect(joining(","));
  }

  /** Waits until all brokers serve, and have all the messages of the users' topics. */
  public BrokerCluster awaitReady() {
    try (Kafka kafka = new Kafka(address())) {
      eventually(
          () ->
              assertThatCode(
                      () -> {
                        assertThat(kafka.ask(client -> client.describeCluster().nodes()).size())
                            .isEqualTo(SIZE);
                        assertThat(
                                kafka
                                    .ask(
                                        client ->
                                            client.describeTopics(kafka.topics()).allTopicNames())
                                    .values())
                            .allMatch(
                                topic ->
                                    topic.partitions().stream()
                                        .allMatch(partition -> partition.isr().size() == SIZE));
                      })
                  .doesNotThrowAnyException());
    }
    return this;
  }

  /** Gives every partition of the users' topics another leader. */
  public void changeLeaders() {
    awaitReady();
    try (Kafka kafka = new Kafka(address())) {
      Map<TopicPartition, Optional<NewPartitionReassignment>> moves = new HashMap<>();
      kafka
          .ask(client -> client.describeTopics(kafka.topics()).allTopicNames())
          .forEach(
              (name, topic) ->
                  topic
                      .partitions()
                      .forEach(
                          partition -> {
                            List<Integer> replicas =
                                new ArrayList<>(
                                    partition.replicas().stream().map(Node::id).toList());
                            Collections.rotate(
                                replicas, SIZE - 1 - replicas.indexOf(partition.leader().id()));
                            moves.put(
                                new TopicPartition(name, partition.partition()),
                                Optional.of(new NewPartitionReassignment(replicas)));
                          }));
      kafka.ask(client -> client.alterPartitionReassignments(moves).all());
      kafka.ask(client -> client.electLeaders(ElectionType.PREFERRED, moves.keySet()).partitions());
    }
  }

  @Override
  public void close() {
    Stream.of(brokers).forEach(Child::close);
    proxies.forEach(Proxy::close);
  }
}
