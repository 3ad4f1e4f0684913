package dev.streamq.connector.config;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Turns a user's Kafka properties into a client's, refusing those that would break a guarantee. */
public final class ClientProperties {
  public static final String BOOTSTRAP_SERVERS = CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG;

  private static final String NO_GROUP =
      "offsets live only in checkpoints, so there is no consumer group and no commit";
  private static final String FORMAT_DECIDES =
      "messages are bytes until the format reads or writes them";

  private static final List<Rule> READ_RULES =
      List.of(
          Rule.never(ConsumerConfig.GROUP_ID_CONFIG, NO_GROUP),
          Rule.never(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, NO_GROUP),
          Rule.never(ConsumerConfig.GROUP_PROTOCOL_CONFIG, NO_GROUP),
          Rule.never(ConsumerConfig.GROUP_REMOTE_ASSIGNOR_CONFIG, NO_GROUP),
          Rule.only(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false", NO_GROUP),
          Rule.only("commit.offsets.on.checkpoint", "false", NO_GROUP),
          Rule.only(
              ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
              "none",
              "the start position decides where reading begins, and expired offsets are reported"),
          Rule.only(
              ConsumerConfig.ISOLATION_LEVEL_CONFIG,
              "read_committed",
              "only committed messages are read"),
          Rule.only(
              ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG,
              "false",
              "reading never creates a topic"),
          Rule.only(
              ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG,
              ByteArrayDeserializer.class.getName(),
              FORMAT_DECIDES),
          Rule.only(
              ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG,
              ByteArrayDeserializer.class.getName(),
              FORMAT_DECIDES));

  private static final List<Rule> WRITE_RULES =
      List.of(
          Rule.never(
              ProducerConfig.TRANSACTIONAL_ID_CONFIG, "the sink manages its own transactions"),
          Rule.only(
              ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG,
              ByteArraySerializer.class.getName(),
              FORMAT_DECIDES),
          Rule.only(
              ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG,
              ByteArraySerializer.class.getName(),
              FORMAT_DECIDES));

  private static final Pattern KAFKA_PACKAGE =
      Pattern.compile(
          "(?<![\\w.])(?:org\\.apache\\.flink\\.kafka\\.shaded\\.)?org\\.apache\\.kafka\\.");

  private ClientProperties() {}

  /**
   * Rewrites Kafka class names in the property values to the package that this jar has them in.
   * Users give Kafka's own package or that of Flink's shaded jar, and ours may differ from both.
   */
  public static Map<String, String> withBundledClasses(Map<String, String> user) {
    String bundled = KafkaException.class.getPackageName().replaceFirst("common$", "");
    Map<String, String> renamed = new HashMap<>(user);
    renamed.replaceAll((key, value) -> KAFKA_PACKAGE.matcher(value).replaceAll(bundled));
    return renamed;
  }

  /** Throws {@link IllegalArgumentException} for properties that a source cannot honour. */
  public static void checkForReading(Map<String, String> user) {
    requireAddress(user);
    READ_RULES.forEach(rule -> rule.check(user));
  }

  /** Throws {@link IllegalArgumentException} for properties that a sink cannot honour. */
  public static void checkForWriting(Map<String, String> user) {
    requireAddress(user);
    WRITE_RULES.forEach(rule -> rule.check(user));
    if (user.getOrDefault(ProducerConfig.ACKS_CONFIG, "").trim().equals("0")) {
      throw refusal(
          ProducerConfig.ACKS_CONFIG,
          "with acks = 0 a checkpoint could count a message as written although the broker never got it");
    }
  }

  /**
   * Throws {@link IllegalArgumentException} if the properties ask for writes that a leader's
   * failure could lose.
   */
  public static void checkAcknowledgements(Map<String, String> user) {
    if (user.getOrDefault(ProducerConfig.ACKS_CONFIG, "").trim().equals("1")) {
      throw refusal(
          ProducerConfig.ACKS_CONFIG,
          "with acks = 1 a message that a checkpoint counts as written is lost if its broker fails before another has it");
    }
  }

  private static long bufferBytes(Map<String, String> user) {
    String key = ProducerConfig.BUFFER_MEMORY_CONFIG;
    Object given =
        user.containsKey(key)
            ? ConfigDef.parseType(key, user.get(key), ConfigDef.Type.LONG)
            : ProducerConfig.configDef().defaultValues().get(key);
    return (Long) requireNonNull(given);
  }

  public static Properties consumer(Map<String, String> user) {
    checkForReading(user);
    Properties properties = common();
    // Several polls are alive at a time. Larger ones lengthen each collection, and the JVM answers
    // that with a larger heap.
    properties.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, "2000");
    properties.put(ConsumerConfig.RECEIVE_BUFFER_CONFIG, "1048576");
    properties.putAll(withBundledClasses(user));
    READ_RULES.forEach(rule -> rule.enforce(properties));
    return properties;
  }

  public static Properties producer(Map<String, String> user) {
    checkForWriting(user);
    Properties properties = common();
    properties.put(ProducerConfig.BATCH_SIZE_CONFIG, "262144");
    properties.put(ProducerConfig.SEND_BUFFER_CONFIG, "1048576");
    // No message can be larger than the buffer. Below that, the topic's own limit decides.
    properties.put(
        ProducerConfig.MAX_REQUEST_SIZE_CONFIG,
        Long.toString(Math.min(Integer.MAX_VALUE, bufferBytes(user))));
    properties.putAll(withBundledClasses(user));
    // A stored query may still say 1.
    properties.put(ProducerConfig.ACKS_CONFIG, "all");
    WRITE_RULES.forEach(rule -> rule.enforce(properties));
    return properties;
  }

  /** Properties for an admin client whose calls give up after {@code timeout}. */
  public static Properties admin(Map<String, String> user, Duration timeout) {
    requireAddress(user);
    Properties properties = common();
    properties.putAll(withBundledClasses(user));
    // Clients with one id would collide in JMX, and each job's copy of Kafka numbers them from 1.
    properties.put(CommonClientConfigs.CLIENT_ID_CONFIG, "streamq-admin-" + UUID.randomUUID());
    String millis = Long.toString(timeout.toMillis());
    properties.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, millis);
    properties.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, millis);
    return properties;
  }

  private static Properties common() {
    Properties properties = new Properties();
    properties.put(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, "false");
    return properties;
  }

  private static void requireAddress(Map<String, String> user) {
    if (user.getOrDefault(BOOTSTRAP_SERVERS, "").isBlank()) {
      throw new IllegalArgumentException(
          "No Kafka address is given. Set the property '" + BOOTSTRAP_SERVERS + "' to host:port.");
    }
  }

  private static IllegalArgumentException refusal(String key, String reason) {
    return new IllegalArgumentException(
        "The Kafka property '" + key + "' is refused: " + reason + ". Remove it.");
  }

  /** A property that must be absent, or else have the one value that is always used. */
  private record Rule(String key, @Nullable String value, String reason) {
    static Rule never(String key, String reason) {
      return new Rule(key, null, reason);
    }

    static Rule only(String key, String value, String reason) {
      return new Rule(key, value, reason);
    }

    void check(Map<String, String> user) {
      String given = withBundledClasses(user).get(key);
      if (given != null && !given.trim().equalsIgnoreCase(value)) {
        throw refusal(key, reason);
      }
    }

    void enforce(Properties properties) {
      if (value != null) {
        properties.put(key, value);
      }
    }
  }
}
