package dev.streamq.gateway.status;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.streamq.gateway.query.Event;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What a query has passed over, for its note and its metrics. */
public final class Skips {
  private static final int MAX_RANGES_NAMED = 5;

  private final List<Event> events;
  private final boolean complete;

  /**
   * {@code events} are its skipped ranges, oldest first. Without a readable checkpoint they are not
   * {@code complete}.
   */
  Skips(List<Event> events, boolean complete) {
    this.complete = complete;
    this.events = events;
  }

  /**
   * The counts by kind. Kinds that have not occurred are included with 0, so that the first
   * occurrence shows as a rise in the metric. If the counts are not known, there are none.
   */
  public Map<String, Long> counts() {
    return Event.Kind.SKIPS.stream()
        .filter(kind -> complete)
        .collect(
            toMap(
                kind -> kind.name().toLowerCase(Locale.ROOT),
                kind -> count(events.stream().filter(event -> event.kind() == kind).toList()),
                Long::sum,
                TreeMap::new));
  }

  List<String> notes() {
    // The kinds of loss differ only by their messages.
    return events.stream()
        .collect(
            groupingBy(
                event ->
                    event.kind() == Event.Kind.DATA_LOSS ? event.message() : event.kind().name(),
                LinkedHashMap::new,
                Collectors.toList()))
        .values()
        .stream()
        .map(alike -> headline(alike) + places(alike))
        .toList();
  }

  private static long count(List<Event> events) {
    return events.stream().mapToLong(event -> requireNonNullElse(event.count(), 0L)).sum();
  }

  private static String headline(List<Event> alike) {
    long count = count(alike);
    String message = alike.get(0).message();
    return switch (alike.get(0).kind()) {
      case BAD_RECORD -> "Skipped " + count + (count == 1 ? " bad record" : " bad records");
      case LATE -> "Skipped " + count + (count == 1 ? " late row" : " late rows");
      case TOMBSTONE -> "Skipped " + count + " tombstones, which the format cannot express";
      default ->
          count > 0
              ? "Data loss: " + count + " offsets expired before they were read"
              : "Data loss. " + message.substring(0, message.length() - 1);
    };
  }

  private static String places(List<Event> alike) {
    int earlier = Math.max(0, alike.size() - MAX_RANGES_NAMED);
    return alike.stream()
        .skip(earlier)
        .map(Skips::place)
        .distinct()
        .collect(
            joining("; ", " (", earlier > 0 ? "; and " + earlier + " earlier ranges)." : ")."));
  }

  private static String place(Event event) {
    if (event.topic() == null) {
      return "computed rows";
    }
    return event.topic()
        + " partition "
        + event.partition()
        + " offsets "
        + event.firstOffset()
        + (event.lastOffset() == null ? " on" : " to " + event.lastOffset());
  }
}
