package dev.streamq.job.options;

import dev.streamq.connector.config.Position;
import dev.streamq.yql.ast.Quoting;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/**
 * Where a query is told to start.
 *
 * @param value {@code EARLIEST}, {@code LATEST}, an ISO 8601 instant, or a function's name, a colon
 *     and its argument
 */
public record ReadFrom(String value) {
  public static final ReadFrom EARLIEST = new ReadFrom("EARLIEST");
  public static final ReadFrom LATEST = new ReadFrom("LATEST");
  static final String GROUP = "ConsumerGroup";
  static final String OFFSETS = "Offsets";

  public static ReadFrom at(Instant time) {
    return new ReadFrom(time.toString());
  }

  static ReadFrom call(String function, String argument) {
    return new ReadFrom(function + ":" + argument);
  }

  public Optional<String> group() {
    return argumentOf(GROUP);
  }

  public Optional<Map<TopicPartition, Long>> offsets() {
    return argumentOf(OFFSETS).map(OffsetList::parse);
  }

  private Optional<String> argumentOf(String function) {
    return Optional.of(value)
        .filter(text -> text.startsWith(function + ":"))
        .map(text -> text.substring(function.length() + 1));
  }

  /**
   * Offsets, given or a group's, are in {@link Lineage#starts}. This is for the topics that have
   * appeared since.
   */
  public Position position() {
    if (equals(EARLIEST) || group().isPresent() || offsets().isPresent()) {
      return Position.earliest();
    }
    return equals(LATEST) ? Position.latest() : Position.timestamp(Instant.parse(value));
  }

  public String sql() {
    return "READ_FROM = "
        + Stream.of(GROUP, OFFSETS)
            .flatMap(
                function ->
                    argumentOf(function)
                        .map(argument -> function + "(" + Quoting.string(argument) + ")")
                        .stream())
            .findFirst()
            .orElse(
                equals(EARLIEST) || equals(LATEST)
                    ? value
                    : "Timestamp(" + Quoting.string(value) + ")");
  }
}
