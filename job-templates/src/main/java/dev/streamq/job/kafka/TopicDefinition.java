package dev.streamq.job.kafka;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.Quoting;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/**
 * What the options of a CREATE TOPIC or an ALTER TOPIC state.
 *
 * @param settings Kafka's, by their names
 */
public record TopicDefinition(
    @Nullable Integer partitions, @Nullable Integer copies, Map<String, String> settings) {
  private static final int MAX_PARTITIONS = 10_000;

  /** YDB's options for a topic's consumers, capacity and billing, which Kafka has no use for. */
  private static final Pattern WITHOUT_EFFECT =
      Pattern.compile(
          "CONSUMER|PARTITION_COUNT_LIMIT|MAX_ACTIVE_PARTITIONS|PARTITION_WRITE_\\w+|AUTO_PARTITIONING_\\w+|METERING_MODE");

  public static TopicDefinition of(List<Option> options) {
    Integer partitions = null;
    Integer copies = null;
    Map<String, String> settings = new TreeMap<>();
    for (Option option : options) {
      if (option.key().equals("MIN_ACTIVE_PARTITIONS")) {
        partitions = option.count(MAX_PARTITIONS);
      } else if (option.key().equals("REPLICATION_FACTOR")) {
        copies = option.count(Short.MAX_VALUE);
      } else if (!hasNoEffect(option)) {
        Map.Entry<String, String> setting = setting(option);
        if (settings.put(setting.getKey(), setting.getValue()) != null) {
          throw option.refused("Another option sets " + setting.getKey() + " too. Remove one.");
        }
      }
    }
    return new TopicDefinition(partitions, copies, settings);
  }

  public static boolean hasNoEffect(Option option) {
    return WITHOUT_EFFECT.matcher(option.key()).matches();
  }

  public boolean isEmpty() {
    return partitions == null && copies == null && settings.isEmpty();
  }

  /** As options of a statement. */
  public List<String> sql() {
    return Stream.of(
            Stream.ofNullable(partitions).map(count -> "min_active_partitions = " + count),
            Stream.ofNullable(copies).map(count -> "replication_factor = " + count),
            settings.entrySet().stream()
                .map(
                    setting ->
                        Quoting.string("topic." + setting.getKey())
                            + " = "
                            + Quoting.string(setting.getValue())))
        .flatMap(options -> options)
        .toList();
  }

  NewTopic asNew(String name) {
    Map<String, String> all = new HashMap<>(settings);
    all.putIfAbsent(TopicConfig.RETENTION_MS_CONFIG, Long.toString(Duration.ofDays(1).toMillis()));
    return new NewTopic(
            name,
            Optional.of(requireNonNullElse(partitions, 1)),
            Optional.ofNullable(copies).map(Integer::shortValue))
        .configs(all);
  }

  /** The broker checks the setting's name and value. */
  private static Map.Entry<String, String> setting(Option option) {
    if (option.key().equals("RETENTION_PERIOD")) {
      return Map.entry(
          TopicConfig.RETENTION_MS_CONFIG,
          Long.toString(option.duration(Duration.ofMillis(1), Duration.ofDays(36_500)).toMillis()));
    }
    if (option.key().equals("CLEANUP_POLICY")) {
      return Map.entry(TopicConfig.CLEANUP_POLICY_CONFIG, option.text().toLowerCase(Locale.ROOT));
    }
    if (!option.key().contains(".")) {
      throw option.unknown(
          "min_active_partitions, retention_period, replication_factor, cleanup_policy and 'topic.<Kafka topic setting>'");
    }
    return Map.entry(option.key().replaceFirst("^topic\\.", ""), option.text());
  }
}
