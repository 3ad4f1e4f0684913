package dev.streamq.connector.config;

import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/**
 * In a list of topics, an entry may stand for all topics whose names match a regular expression.
 * Such an entry has a colon, which no topic's name has. Plans and uids store it.
 */
public final class TopicPatterns {
  private static final String PREFIX = "pattern:";

  private TopicPatterns() {}

  public static String entry(String regex) {
    try {
      return PREFIX + Pattern.compile(regex).pattern();
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException(
          "The topic pattern '"
              + regex
              + "' is no regular expression: "
              + e.getDescription()
              + ".");
    }
  }

  public static boolean isPattern(String entry) {
    return entry.startsWith(PREFIX);
  }

  /** Whether the entry, which is a name or a pattern, stands for the topic. */
  public static boolean covers(String entry, String topic) {
    return entry.equals(topic)
        || (isPattern(entry) && topic.matches(entry.substring(PREFIX.length())));
  }

  public static boolean cover(Collection<String> entries, String topic) {
    return entries.stream().anyMatch(entry -> covers(entry, topic));
  }

  /**
   * The entries, with each pattern replaced by those of the {@code existing} topics that match it.
   */
  public static List<String> expand(Collection<String> entries, Collection<String> existing) {
    return entries.stream()
        .flatMap(
            entry ->
                isPattern(entry)
                    ? existing.stream().filter(topic -> covers(entry, topic)).sorted()
                    : Stream.of(entry))
        .distinct()
        .toList();
  }
}
