package dev.streamq.job.options;

import static java.util.stream.Collectors.joining;

import dev.streamq.yql.value.Texts;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** Offsets as text: {@code topic:0:42,topic:1:7}. */
public final class OffsetList {
  private static final Pattern ENTRY =
      Pattern.compile("([A-Za-z0-9._-]{1,249})\\s*:\\s*([0-9]{1,9})\\s*:\\s*([0-9]{1,18})");

  private OffsetList() {}

  /** Throws {@link IllegalArgumentException} with a sentence for the user. */
  public static Map<TopicPartition, Long> parse(String text) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    for (String entry :
        Stream.of(text.split(",", -1))
            .map(String::strip)
            .filter(entry -> !entry.isEmpty())
            .toList()) {
      Matcher parts = ENTRY.matcher(entry);
      if (!parts.matches()) {
        throw new IllegalArgumentException(
            "Cannot read " + Texts.quote(entry) + " as topic:partition:offset.");
      }
      TopicPartition partition =
          new TopicPartition(parts.group(1), Integer.parseInt(parts.group(2)));
      Long offset = Long.valueOf(parts.group(3));
      if (!offset.equals(offsets.computeIfAbsent(partition, first -> offset))) {
        throw new IllegalArgumentException(
            "Partition "
                + partition.partition()
                + " of topic '"
                + partition.topic()
                + "' has two offsets. Keep the lower one, so as to skip nothing.");
      }
    }
    return offsets;
  }

  public static String text(Map<TopicPartition, Long> offsets) {
    return offsets.entrySet().stream()
        .sorted(
            Map.Entry.comparingByKey(
                Comparator.comparing(TopicPartition::topic)
                    .thenComparingInt(TopicPartition::partition)))
        .map(
            entry ->
                entry.getKey().topic() + ":" + entry.getKey().partition() + ":" + entry.getValue())
        .collect(joining(","));
  }
}
