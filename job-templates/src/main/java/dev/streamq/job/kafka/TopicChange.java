package dev.streamq.job.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.kafka.common.config.TopicConfig;

/**
 * How an existing topic differs from a definition.
 *
 * @param from what the topic has now, of those options that can be changed and differ
 * @param to what they are to become
 * @param impossible the differences that Kafka cannot make up for, in sentences
 * @param losses the changes by which Kafka may delete messages, in sentences
 */
public record TopicChange(
    TopicDefinition from, TopicDefinition to, List<String> impossible, List<String> losses) {
  /**
   * {@code current} states all of its options. Those that {@code wanted} leaves out stay as they
   * are.
   */
  static TopicChange between(TopicDefinition current, TopicDefinition wanted) {
    int partitions = requireNonNull(current.partitions());
    int needed = requireNonNullElse(wanted.partitions(), partitions);
    List<String> impossible = new ArrayList<>();
    if (needed < partitions) {
      impossible.add(
          "It has "
              + partitions
              + " partitions and not "
              + needed
              + ", and Kafka cannot remove any.");
    }
    if (wanted.copies() != null && !wanted.copies().equals(current.copies())) {
      impossible.add(
          "Its replication factor is "
              + current.copies()
              + " and not "
              + wanted.copies()
              + ". To change that, reassign its partitions with Kafka's own tools.");
    }
    Map<String, String> from = new TreeMap<>();
    Map<String, String> to = new TreeMap<>();
    List<String> losses = new ArrayList<>();
    wanted
        .settings()
        .forEach(
            (name, value) -> {
              String now = current.settings().get(name);
              if (current.settings().isEmpty()) {
                impossible.add("Kafka does not tell its " + name + ".");
              } else if (now == null || !meaning(now).equals(meaning(value))) {
                from.put(name, requireNonNullElse(now, ""));
                to.put(name, value);
                if (now != null && deletes(name, now, value)) {
                  losses.add(
                      "With "
                          + name
                          + " at "
                          + value
                          + ", Kafka may delete messages that it keeps now.");
                }
              }
            });
    boolean grows = needed > partitions;
    return new TopicChange(
        new TopicDefinition(grows ? partitions : null, null, from),
        new TopicDefinition(grows ? needed : null, null, to),
        impossible,
        losses);
  }

  private static boolean deletes(String name, String now, String next) {
    return switch (name) {
      case TopicConfig.RETENTION_MS_CONFIG,
          TopicConfig.RETENTION_BYTES_CONFIG,
          TopicConfig.DELETE_RETENTION_MS_CONFIG,
          TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG ->
          limit(next) < limit(now);
      case TopicConfig.CLEANUP_POLICY_CONFIG -> !meaning(now).containsAll(meaning(next));
      default -> false;
    };
  }

  /** A negative limit is none. */
  private static long limit(String value) {
    long limit = NumberUtils.toLong(value.strip(), -1);
    return limit < 0 ? Long.MAX_VALUE : limit;
  }

  /** Kafka gives lists, flags and numbers back in its own spelling. */
  private static Set<String> meaning(String value) {
    return Stream.of(value.toLowerCase(Locale.ROOT).split(","))
        .map(String::strip)
        .map(
            item ->
                NumberUtils.isParsable(item)
                    ? new BigDecimal(item).stripTrailingZeros().toString()
                    : item)
        .collect(toSet());
  }
}
