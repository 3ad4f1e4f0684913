package dev.streamq.runtime.table;

import dev.streamq.connector.config.ClientProperties;
import dev.streamq.connector.config.Position;
import dev.streamq.connector.sink.TopicSink;
import dev.streamq.connector.table.TopicOptions;
import dev.streamq.connector.table.TopicTableFactory;
import dev.streamq.error.StreamQException;
import dev.streamq.runtime.table.format.TableFormats;
import dev.streamq.yql.plan.Guarantee;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.TopicWrite;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.jspecify.annotations.Nullable;

/**
 * The options of a table on Kafka, whichever of the three connectors it names, and what they become
 * inside a streaming query.
 */
public record KafkaTable(Map<String, String> options) {
  /** Added to each scan and sink of a compiled plan: its index among the plan's reads or writes. */
  public static final String INDEX = "streamq.index";

  private static final String CONNECTOR = FactoryUtil.CONNECTOR.key();
  private static final String UPSERT_KAFKA = "upsert-kafka";
  private static final Set<String> CONNECTORS =
      Set.of(TopicTableFactory.IDENTIFIER, "kafka", UPSERT_KAFKA);
  private static final List<String> FORMATS = List.of("format", "key.format", "value.format");
  private static final String DATA_SOURCE = "data-source";
  private static final String OLD_GUARANTEE = "sink.semantic";

  public static Optional<KafkaTable> of(Map<String, String> options) {
    return CONNECTORS.contains(options.getOrDefault(CONNECTOR, ""))
        ? Optional.of(new KafkaTable(options))
        : Optional.empty();
  }

  /** Whether the table was written for Flink's own Kafka connector. */
  public boolean isStock() {
    return !TopicTableFactory.IDENTIFIER.equals(options.get(CONNECTOR));
  }

  /** Empty while the body is being compiled. */
  public Optional<Integer> index() {
    return Optional.ofNullable(options.get(INDEX)).map(Integer::valueOf);
  }

  public List<String> topics() {
    try {
      return TopicOptions.topics(Configuration.fromMap(options));
    } catch (ValidationException | IllegalArgumentException e) {
      throw StreamQException.invalid(String.valueOf(e.getMessage()));
    }
  }

  public TopicWrite write() {
    Map<String, String> given = new HashMap<>(options);
    Optional.ofNullable(options.get(OLD_GUARANTEE))
        .ifPresent(value -> given.putIfAbsent(TopicOptions.GUARANTEE.key(), value));
    // A table can raise the query's guarantee but never lower it, because the table's options may
    // predate the query.
    return new TopicWrite(
        cluster(TopicOptions.kafkaProperties(options)),
        topics(),
        TopicOptions.isExactlyOnce(Configuration.fromMap(given)) ? Guarantee.EXACTLY_ONCE : null);
  }

  public KafkaCluster readCluster() {
    Map<String, String> properties = TopicOptions.kafkaProperties(options);
    if (isStock() || group().isPresent()) {
      Optional.ofNullable(properties.remove(ConsumerConfig.GROUP_ID_CONFIG))
          .ifPresent(group -> properties.putIfAbsent(ConsumerConfig.CLIENT_ID_CONFIG, group));
      // As in Flink's connector, it only says where to start when a group does not.
      properties.remove(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG);
    }
    return cluster(properties);
  }

  /**
   * The consumer group at whose offsets the table starts. That is the default of Flink's connector.
   */
  public Optional<String> group() {
    String group = options.get(TopicOptions.PROPERTIES_PREFIX + ConsumerConfig.GROUP_ID_CONFIG);
    if (namesGroupOffsets() && group == null) {
      throw StreamQException.invalid(
          "'"
              + TopicOptions.STARTUP_MODE.key()
              + "' = 'group-offsets' also needs 'properties.group.id'.");
    }
    boolean byDefault =
        isStock() && !isUpsertKafka() && !options.containsKey(TopicOptions.STARTUP_MODE.key());
    return Optional.ofNullable(namesGroupOffsets() || byDefault ? group : null);
  }

  /** Whether the table asks for its group's offsets in so many words. */
  public boolean namesGroupOffsets() {
    return "group-offsets".equalsIgnoreCase(options.get(TopicOptions.STARTUP_MODE.key()));
  }

  /** Where {@code auto.offset.reset} says to start a partition for which a group has no offset. */
  public Optional<Position> offsetReset() {
    String reset =
        options.getOrDefault(
            TopicOptions.PROPERTIES_PREFIX + ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
    return switch (reset.strip().toLowerCase(Locale.ROOT)) {
      case "earliest" -> Optional.of(Position.earliest());
      case "latest" -> Optional.of(Position.latest());
      case "none" -> Optional.empty();
      default ->
          throw StreamQException.invalid(
              "'properties.auto.offset.reset' must be 'earliest', 'latest' or 'none'.");
    };
  }

  /** The options for our connector's source. */
  public Map<String, String> forReading(Map<String, String> clientProperties) {
    Map<String, String> result = withProperties(clientProperties);
    result.keySet().removeIf(key -> key.startsWith("sink."));
    result.put(CONNECTOR, TopicTableFactory.IDENTIFIER);
    if (isUpsertKafka()) {
      result.putIfAbsent(TopicOptions.STARTUP_MODE.key(), "earliest-offset");
    } else if (namesGroupOffsets()
        || (isStock() && !options.containsKey(TopicOptions.STARTUP_MODE.key()))) {
      // A group's offsets are not the table's to look up. They come with the query's start.
      result.put(
          TopicOptions.STARTUP_MODE.key(),
          offsetReset().equals(Optional.of(Position.earliest()))
              ? "earliest-offset"
              : "latest-offset");
    }
    return result;
  }

  /** The options for our connector's sink, given those for Flink's. */
  Map<String, String> forOwnSink() {
    Map<String, String> result = new HashMap<>(options);
    result.put(CONNECTOR, TopicTableFactory.IDENTIFIER);
    result.put(TopicOptions.DROP_NULL_HEADERS.key(), "true");
    return result;
  }

  /**
   * Whether its key or value has a format that comes with StreamQ, and that Flink's connector may
   * lack.
   */
  public boolean hasOwnFormat() {
    return FORMATS.stream()
        .anyMatch(option -> TableFormats.INSTANCE.provides(options.getOrDefault(option, "")));
  }

  /**
   * The options with which Flink's connector shows the planner the same sink, where only our
   * connector has the format.
   */
  public Map<String, String> withStockFormats() {
    Map<String, String> result = new HashMap<>(options);
    for (String option : FORMATS) {
      String format = options.getOrDefault(option, "");
      if (TableFormats.INSTANCE.provides(format)) {
        result.keySet().removeIf(key -> key.startsWith(option.replace("format", format) + "."));
        result.put(option, format.startsWith("debezium") ? "debezium-json" : "json");
      }
    }
    return result;
  }

  /** The options for the sink of the connector that the table names. */
  public Map<String, String> forWriting(
      Map<String, String> clientProperties, @Nullable String transactionalIdPrefix) {
    ClientProperties.checkForWriting(clientProperties);
    Map<String, String> result = withProperties(clientProperties);
    result
        .keySet()
        .removeAll(
            Set.of(
                OLD_GUARANTEE,
                TopicOptions.TRANSACTIONAL_ID_PREFIX.key(),
                "sink.transaction-naming-strategy"));
    result.put(
        TopicOptions.GUARANTEE.key(),
        transactionalIdPrefix == null ? "at-least-once" : "exactly-once");
    if (transactionalIdPrefix != null) {
      result.put(TopicOptions.TRANSACTIONAL_ID_PREFIX.key(), transactionalIdPrefix);
      result.putIfAbsent(
          TopicOptions.PROPERTIES_PREFIX + ProducerConfig.TRANSACTION_TIMEOUT_CONFIG,
          Long.toString(TopicSink.DEFAULT_TRANSACTION_TIMEOUT.toMillis()));
    }
    return result;
  }

  /**
   * The options for a plain Flink statement. Flink's connectors know no data sources, so a data
   * source is replaced by its client properties.
   */
  public Map<String, String> withAddressFrom(
      Function<KafkaCluster, Map<String, String>> clientProperties) {
    return options.containsKey(DATA_SOURCE)
            || !options.containsKey(
                TopicOptions.PROPERTIES_PREFIX + ClientProperties.BOOTSTRAP_SERVERS)
        ? withProperties(clientProperties.apply(cluster(TopicOptions.kafkaProperties(options))))
        : options;
  }

  public boolean isUpsertKafka() {
    return UPSERT_KAFKA.equals(options.get(CONNECTOR));
  }

  private KafkaCluster cluster(Map<String, String> properties) {
    if (options.containsKey(DATA_SOURCE)
        && properties.containsKey(ClientProperties.BOOTSTRAP_SERVERS)) {
      throw StreamQException.invalid(
          "A table has both 'data-source' and 'properties.bootstrap.servers'. Remove one.");
    }
    return new KafkaCluster(options.get(DATA_SOURCE), properties);
  }

  private Map<String, String> withProperties(Map<String, String> clientProperties) {
    Map<String, String> result = new HashMap<>(options);
    result
        .keySet()
        .removeIf(
            key ->
                key.startsWith(TopicOptions.PROPERTIES_PREFIX)
                    || key.equals(INDEX)
                    || key.equals(DATA_SOURCE));
    clientProperties.forEach(
        (key, value) -> result.put(TopicOptions.PROPERTIES_PREFIX + key, value));
    return result;
  }
}
