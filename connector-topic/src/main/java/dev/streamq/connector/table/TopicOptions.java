package dev.streamq.connector.table;

import dev.streamq.connector.config.Position;
import dev.streamq.connector.config.ReadSettings;
import dev.streamq.connector.config.TopicPatterns;
import dev.streamq.connector.sink.Writing;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaPartitioner;
import org.apache.flink.streaming.connectors.kafka.partitioner.FlinkFixedPartitioner;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.FlinkException;
import org.apache.flink.util.InstantiationUtil;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The options of a topic table. Options that Flink's Kafka connector also has keep their names. */
public final class TopicOptions {
  public static final String PROPERTIES_PREFIX = "properties.";

  /** Not a table option: the Flink setting that gives tables without an address their cluster. */
  public static final ConfigOption<String> DEFAULT_CLUSTER =
      ConfigOptions.key("streamq.kafka").stringType().noDefaultValue();

  /**
   * Not a table option: makes the planner take the metadata {@code timestamp} to be never NULL, as
   * stored plans may.
   */
  public static final ConfigOption<Boolean> TIMESTAMP_IS_NOT_NULL =
      ConfigOptions.key("streamq.timestamp-is-not-null").booleanType().defaultValue(false);

  public static final ConfigOption<List<String>> TOPIC =
      ConfigOptions.key("topic").stringType().asList().noDefaultValue();
  public static final ConfigOption<String> TOPIC_PATTERN = text("topic-pattern");
  public static final ConfigOption<String> STARTUP_MODE =
      ConfigOptions.key("scan.startup.mode").stringType().defaultValue("latest-offset");

  public static final ConfigOption<DeliveryGuarantee> GUARANTEE =
      ConfigOptions.key("sink.delivery-guarantee")
          .enumType(DeliveryGuarantee.class)
          .defaultValue(DeliveryGuarantee.AT_LEAST_ONCE);
  public static final ConfigOption<String> TRANSACTIONAL_ID_PREFIX =
      text("sink.transactional-id-prefix");

  static final ConfigOption<String> VALUE_FORMAT = text("value.format");
  static final ConfigOption<String> KEY_FORMAT = text("key.format");
  static final ConfigOption<List<String>> KEY_FIELDS =
      ConfigOptions.key("key.fields").stringType().asList().defaultValues();
  static final ConfigOption<String> KEY_FIELDS_PREFIX =
      ConfigOptions.key("key.fields-prefix").stringType().defaultValue("");
  static final ConfigOption<ValueFields> VALUE_FIELDS =
      ConfigOptions.key("value.fields-include")
          .enumType(ValueFields.class)
          .defaultValue(ValueFields.ALL);
  static final ConfigOption<String> STARTUP_OFFSETS = text("scan.startup.specific-offsets");
  static final ConfigOption<Long> STARTUP_TIME =
      ConfigOptions.key("scan.startup.timestamp-millis").longType().noDefaultValue();
  static final ConfigOption<String> BOUNDED_MODE =
      ConfigOptions.key("scan.bounded.mode").stringType().defaultValue("unbounded");
  static final ConfigOption<String> BOUNDED_OFFSETS = text("scan.bounded.specific-offsets");
  static final ConfigOption<Long> BOUNDED_TIME =
      ConfigOptions.key("scan.bounded.timestamp-millis").longType().noDefaultValue();
  static final ConfigOption<Duration> DISCOVERY_INTERVAL =
      ConfigOptions.key("scan.topic-partition-discovery.interval")
          .durationType()
          .defaultValue(ReadSettings.DEFAULT_DISCOVERY_INTERVAL);

  static final ConfigOption<String> PARTITIONER =
      ConfigOptions.key("sink.partitioner").stringType().defaultValue("default");
  static final ConfigOption<Integer> BUFFERED_KEYS =
      ConfigOptions.key("sink.buffer-flush.max-rows").intType().defaultValue(0);
  static final ConfigOption<Duration> BUFFER_INTERVAL =
      ConfigOptions.key("sink.buffer-flush.interval")
          .durationType()
          .defaultValue(Duration.ofSeconds(1));
  public static final ConfigOption<Boolean> DROP_NULL_HEADERS =
      ConfigOptions.key("sink.drop-null-headers").booleanType().defaultValue(false);

  private static final Pattern OFFSET_ENTRY =
      Pattern.compile("\\s*partition:(\\d{1,9})\\s*,\\s*offset:(\\d{1,18})\\s*");

  enum ValueFields {
    ALL,
    EXCEPT_KEY
  }

  private TopicOptions() {}

  /** The Kafka properties among a table's options, without their prefix. */
  public static Map<String, String> kafkaProperties(Map<String, String> tableOptions) {
    Map<String, String> properties = new TreeMap<>();
    tableOptions.forEach(
        (key, value) -> {
          if (key.startsWith(PROPERTIES_PREFIX)) {
            properties.put(key.substring(PROPERTIES_PREFIX.length()), value);
          }
        });
    return properties;
  }

  /** The table's topics, or its pattern as {@link TopicPatterns} writes it. */
  public static List<String> topics(ReadableConfig options) {
    Optional<String> pattern = options.getOptional(TOPIC_PATTERN);
    if (pattern.isPresent() == options.getOptional(TOPIC).isPresent()) {
      throw new ValidationException(
          "A table on Kafka needs either the option 'topic' or 'topic-pattern'.");
    }
    return pattern
        .map(regex -> List.of(TopicPatterns.entry(regex)))
        .orElseGet(() -> options.get(TOPIC));
  }

  static Writing<RowData> writing(ReadableConfig options, boolean upsert, ClassLoader classLoader) {
    if (options.get(BUFFERED_KEYS) > 0 && !upsert) {
      throw new ValidationException(
          "'"
              + BUFFERED_KEYS.key()
              + "' keeps the last row of each key, and so needs a PRIMARY KEY.");
    }
    return new Writing<>(
        true,
        partitioner(options.get(PARTITIONER), classLoader),
        Math.max(0, options.get(BUFFERED_KEYS)),
        options.get(BUFFER_INTERVAL));
  }

  @SuppressWarnings("unchecked") // A table's partitioner gets its rows.
  private static @Nullable KafkaPartitioner<RowData> partitioner(
      String name, ClassLoader classLoader) {
    try {
      return switch (name) {
        case "default", "round-robin" -> null;
        case "fixed" -> new FlinkFixedPartitioner<>();
        default -> InstantiationUtil.instantiate(name, KafkaPartitioner.class, classLoader);
      };
    } catch (FlinkException | ClassCastException e) {
      throw new ValidationException(
          "'"
              + PARTITIONER.key()
              + "' must be 'default', 'fixed', 'round-robin' or the class of a KafkaPartitioner.",
          e);
    }
  }

  /** Whether a table asks to be written exactly once. Anything below at least once is refused. */
  public static boolean isExactlyOnce(ReadableConfig options) {
    if (options.get(GUARANTEE) == DeliveryGuarantee.NONE) {
      throw new ValidationException(
          "'"
              + GUARANTEE.key()
              + "' = 'none' is refused: it can lose messages. Use 'at-least-once' or 'exactly-once'.");
    }
    return options.get(GUARANTEE) == DeliveryGuarantee.EXACTLY_ONCE;
  }

  /** Null for a table that is written without transactions. */
  static @Nullable String transactionalIdPrefix(ReadableConfig options) {
    return isExactlyOnce(options) ? required(options, TRANSACTIONAL_ID_PREFIX, GUARANTEE) : null;
  }

  static ReadSettings readSettings(ReadableConfig options, Map<String, String> properties) {
    Position start = position(options, STARTUP_MODE, STARTUP_TIME, STARTUP_OFFSETS);
    Position stop =
        options.get(BOUNDED_MODE).equalsIgnoreCase("unbounded")
            ? null
            : position(options, BOUNDED_MODE, BOUNDED_TIME, BOUNDED_OFFSETS);
    return new ReadSettings(
        topics(options),
        properties,
        start,
        stop,
        options.get(DISCOVERY_INTERVAL),
        ReadSettings.Hold.NEVER);
  }

  private static Position position(
      ReadableConfig options,
      ConfigOption<String> mode,
      ConfigOption<Long> time,
      ConfigOption<String> offsets) {
    String remedy = " Use 'latest-offset', 'earliest-offset', 'timestamp' or 'specific-offsets'.";
    return switch (options.get(mode).toLowerCase(Locale.ROOT)) {
      case "latest-offset" -> Position.latest();
      case "earliest-offset" -> Position.earliest();
      case "timestamp" -> new Position.AtTime(required(options, time, mode));
      case "specific-offsets" ->
          parseOffsets(topics(options), offsets, required(options, offsets, mode));
      case "group-offsets" ->
          throw new ValidationException(
              "'"
                  + mode.key()
                  + "' = 'group-offsets' is refused: only a streaming query can start at a group's offsets, and nothing can stop there."
                  + remedy);
      default ->
          throw new ValidationException(
              "'" + options.get(mode) + "' is not a value of '" + mode.key() + "'." + remedy);
    };
  }

  private static <T> T required(
      ReadableConfig options, ConfigOption<T> option, ConfigOption<?> mode) {
    return options
        .getOptional(option)
        .orElseThrow(
            () ->
                new ValidationException(
                    "'"
                        + mode.key()
                        + "' = '"
                        + options.get(mode)
                        + "' also needs '"
                        + option.key()
                        + "'."));
  }

  private static Position parseOffsets(
      List<String> topics, ConfigOption<String> option, String text) {
    if (topics.size() != 1 || TopicPatterns.isPattern(topics.get(0))) {
      throw new ValidationException("'" + option.key() + "' needs a table with one topic.");
    }
    Map<TopicPartition, Long> offsets = new HashMap<>();
    for (String entry : text.strip().split(";", 0)) {
      Matcher matcher = OFFSET_ENTRY.matcher(entry);
      if (!matcher.matches()) {
        throw new ValidationException(
            "Cannot read '"
                + entry
                + "' in '"
                + option.key()
                + "'. Write it as 'partition:0,offset:42;partition:1,offset:7'.");
      }
      offsets.put(
          new TopicPartition(topics.get(0), Integer.parseInt(matcher.group(1))),
          Long.parseLong(matcher.group(2)));
    }
    return Position.offsets(offsets);
  }

  private static ConfigOption<String> text(String key) {
    return ConfigOptions.key(key).stringType().noDefaultValue();
  }
}
