package dev.streamq.yql.ast;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;

/** {@code name = value}, with readers that refuse a value of the wrong kind. */
public record Option(String name, Value value, SourcePosition position) {

  private static final String NOW = "CurrentUtcTimestamp";
  private static final Instant FIRST_TIME = Instant.parse("0000-01-01T00:00:00Z");
  private static final Instant LAST_TIME = Instant.parse("9999-12-31T23:59:59.999999999Z");

  /** The name as it is compared: in upper case, unless it is a dotted key. */
  public String key() {
    return name.contains(".") ? name : name.toUpperCase(Locale.ROOT);
  }

  public String text() {
    if (value instanceof Value.Plain plain) {
      return plain.text();
    }
    throw expected("a string");
  }

  /** The one of {@code choices} that the value spells, in any case. */
  public String choice(String... choices) {
    return Stream.of(choices)
        .filter(
            choice -> value instanceof Value.Plain plain && plain.text().equalsIgnoreCase(choice))
        .findFirst()
        .orElseThrow(() -> expected(String.join(" or ", choices)));
  }

  public boolean flag() {
    return choice("TRUE", "FALSE").equals("TRUE");
  }

  public int count(int max) {
    if (value instanceof Value.Plain plain && plain.text().matches("[0-9]{1,9}")) {
      int count = Integer.parseInt(plain.text());
      if (count >= 1 && count <= max) {
        return count;
      }
    }
    throw expected("a whole number from 1 to " + max);
  }

  public Duration duration(Duration min, Duration max) {
    String wanted =
        "an ISO 8601 duration from " + min + " to P" + max.toDays() + "D, such as \"PT10S\"";
    Duration duration = parse("Interval", Duration::parse, wanted);
    if (duration.compareTo(min) < 0 || duration.compareTo(max) > 0) {
      throw expected(wanted);
    }
    return duration;
  }

  /** Whether it is written as a time, and not only as a string that could be one. */
  public boolean isTime() {
    return value instanceof Value.Sum || calls("Timestamp") || calls(NOW);
  }

  public Instant timestamp(Instant now) {
    if (calls(NOW)) {
      return now;
    }
    String wanted =
        "an ISO 8601 time with its zone, such as Timestamp(\"2026-01-31T12:00:00Z\"), or CurrentUtcTimestamp() - Interval(\"PT1H\")";
    Instant time =
        value instanceof Value.Sum sum
            ? total(sum, now)
            : parse("Timestamp", OffsetDateTime::parse, wanted).toInstant();
    if (time.isBefore(FIRST_TIME) || time.isAfter(LAST_TIME)) {
      throw expected(wanted);
    }
    return time;
  }

  private Instant total(Value.Sum sum, Instant now) {
    Instant time = new Option(name, sum.terms().get(0), position).timestamp(now);
    for (int i = 1; i < sum.terms().size(); i++) {
      Duration interval =
          new Option("An interval in " + name, sum.terms().get(i), position)
              .duration(Duration.ZERO, Duration.ofDays(36_500));
      time = sum.subtracted().get(i - 1) ? time.minus(interval) : time.plus(interval);
    }
    return time;
  }

  private boolean calls(String function) {
    return value instanceof Value.Call call && call.function().equalsIgnoreCase(function);
  }

  public StreamQException expected(String wanted) {
    return refused(name + " must be " + wanted + ".");
  }

  public StreamQException refused(String message) {
    return StreamQException.invalid(position, message);
  }

  public StreamQException unknown(String known) {
    return refused("Unknown option " + name + ". The options here are " + known + ".");
  }

  private <T> T parse(String function, Function<String, T> parser, String wanted) {
    try {
      if (value instanceof Value.Call call && call.function().equalsIgnoreCase(function)) {
        return parser.apply(call.argument());
      }
      if (value instanceof Value.Plain plain) {
        return parser.apply(plain.text());
      }
      throw expected(wanted);
    } catch (DateTimeParseException e) {
      throw expected(wanted);
    }
  }
}
