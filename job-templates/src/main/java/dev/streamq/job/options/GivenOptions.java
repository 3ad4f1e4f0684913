package dev.streamq.job.options;

import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Body;
import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.ast.Value;
import dev.streamq.yql.plan.Guarantee;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The options of one CREATE or ALTER.
 *
 * @param lasting those that stay with the query; the others apply to this statement alone
 * @param outputFrom in milliseconds
 */
public record GivenOptions(
    QueryOptions lasting,
    @Nullable ReadFrom readFrom,
    @Nullable Long outputFrom,
    boolean force,
    boolean keepsState) {
  private static final int MAX_PARALLELISM = 32_768;
  private static final Duration MIN_INTERVAL = Duration.ofMillis(10);
  private static final Duration MAX_INTERVAL = Duration.ofDays(365);
  private static final String STARTS =
      "LATEST, EARLIEST, Timestamp(\"2026-01-31T12:00:00Z\"), ConsumerGroup(\"name\") or Offsets(\"topic:0:42,topic:1:7\")";
  private static final String KNOWN =
      "RUN, STOPPED_BY, CHECKPOINT_INTERVAL, PARALLELISM, READ_FROM, STREAMING_DISPOSITION, OUTPUT_FROM, DELIVERY_GUARANTEE,"
          + " IDLE_ADVANCE, WATERMARK_LATE_EVENTS_POLICY, ON_ERROR, DEAD_LETTER_TOPIC, ON_DATA_LOSS, SETUP, APPLIED_FROM, RENAMED_FROM, STATE_FROM, KEEP_STATE, FORCE and Flink's keys in quotes";

  public GivenOptions(QueryOptions lasting, @Nullable ReadFrom readFrom, boolean force) {
    this(lasting, readFrom, null, force, false);
  }

  /** Whether the statement says where the query is to begin. */
  public boolean movesStart() {
    return readFrom != null || outputFrom != null;
  }

  /** The options that say where to begin, as they would be written in a WITH clause. */
  public List<String> startSql() {
    return Stream.concat(
            Stream.ofNullable(readFrom).map(ReadFrom::sql),
            Stream.ofNullable(outputFrom)
                .map(
                    millis ->
                        "OUTPUT_FROM = Timestamp("
                            + Quoting.string(Instant.ofEpochMilli(millis).toString())
                            + ")"))
        .toList();
  }

  public GivenOptions withoutStart() {
    return new GivenOptions(lasting, null, null, force, keepsState);
  }

  /**
   * A body's {@code PRAGMA kafka.Consumer} says where a new query starts, unless an option does.
   */
  public static GivenOptions of(QueryStatement.Create create, Instant now) {
    GivenOptions given = of(create.options(), now);
    if (given.movesStart()
        || given.keepsState
        || create.stateFrom().isPresent()
        || !(create.body() instanceof Body.Yql yql)) {
      return given;
    }
    return yql.consumerGroup()
        .map(
            group ->
                new GivenOptions(given.lasting, ReadFrom.call(ReadFrom.GROUP, group), given.force))
        .orElse(given);
  }

  public static GivenOptions of(List<Option> options, Instant now) {
    Map<String, String> values = new HashMap<>();
    Option start = null;
    Long outputFrom = null;
    boolean force = false;
    boolean keepsState = false;
    for (Option option : options) {
      switch (option.key()) {
        case "OUTPUT_FROM" -> outputFrom = option.timestamp(now).plusNanos(999_999).toEpochMilli();
        case "FORCE" -> force = option.flag();
        case QueryStatement.Create.RENAMED_FROM, QueryStatement.Create.STATE_FROM -> option.text();
        case "KEEP_STATE" -> keepsState = option.flag();

        case "READ_FROM", "STREAMING_DISPOSITION" -> {
          if (start != null) {
            throw option.refused(
                "READ_FROM and STREAMING_DISPOSITION say the same thing. Remove one.");
          }
          start = option;
        }
        default -> values.put(option.key(), lastingValue(option));
      }
    }
    GivenOptions given = withStart(new QueryOptions(values), start, force, now);
    if (keepsState && (given.readFrom() != null || outputFrom != null)) {
      throw StreamQException.invalid(
          "KEEP_STATE goes on where the query is, and READ_FROM or OUTPUT_FROM goes back. Remove one.");
    }
    return new GivenOptions(
        given.lasting(), given.readFrom(), outputFrom, given.force(), keepsState);
  }

  private static GivenOptions withStart(
      QueryOptions lasting, @Nullable Option start, boolean force, Instant now) {
    if (start == null) {
      return new GivenOptions(lasting, null, force);
    }
    if (start.key().equals("READ_FROM")) {
      return new GivenOptions(lasting, readFrom(start, now), force);
    }
    if (start.value() instanceof Value.Nested nested) {
      return new GivenOptions(lasting, dispositionTime(nested.option(), now), force);
    }
    return switch (start.choice("OLDEST", "FRESH", "FROM_CHECKPOINT", "FROM_CHECKPOINT_FORCE")) {
      case "OLDEST" -> new GivenOptions(lasting, ReadFrom.EARLIEST, force);
      case "FRESH" -> new GivenOptions(lasting, ReadFrom.LATEST, force);
      // Only FORCE discards state, so FROM_CHECKPOINT_FORCE is FROM_CHECKPOINT.
      default -> new GivenOptions(lasting, null, force);
    };
  }

  private static String lastingValue(Option option) {
    return switch (option.key()) {
      case QueryOptions.RUN -> option.flag() ? "TRUE" : "FALSE";
      case QueryOptions.CHECKPOINT_INTERVAL ->
          option.duration(MIN_INTERVAL, MAX_INTERVAL).toString();
      case QueryOptions.PARALLELISM -> Integer.toString(option.count(MAX_PARALLELISM));
      case QueryOptions.IDLE_ADVANCE ->
          option.value() instanceof Value.Plain word
                  && word.text().equalsIgnoreCase(QueryOptions.OFF)
              ? QueryOptions.OFF
              : option.duration(MIN_INTERVAL, MAX_INTERVAL).toString();
      case QueryOptions.ON_ERROR -> option.choice("FAIL", "SKIP", "DEAD_LETTER");
      case QueryOptions.LATE_EVENTS -> option.choice("DROP", "ADJUST");
      case QueryOptions.ON_DATA_LOSS -> option.choice("CONTINUE", "FAIL");
      case QueryOptions.DEAD_LETTER_TOPIC,
          QueryOptions.STOPPED_BY,
          QueryOptions.SETUP,
          QueryOptions.APPLIED_FROM,
          QueryOptions.RESOURCE_POOL ->
          option.text();
      case Guarantee.OPTION -> Guarantee.of(option).name().toLowerCase(Locale.ROOT);
      default -> {
        if (!option.key().contains(".")) {
          throw option.unknown(KNOWN);
        }
        FlinkKeys.refusal(option.key())
            .ifPresent(
                reason -> {
                  throw option.refused(
                      "The Flink key '" + option.key() + "' is refused: " + reason + ".");
                });
        Secrets.requireNoneInSetting(option.key(), option.text());
        yield option.text();
      }
    };
  }

  private static ReadFrom readFrom(Option option, Instant now) {
    if (option.isTime()) {
      return ReadFrom.at(option.timestamp(now));
    }
    if (option.value() instanceof Value.Call call) {
      return readFrom(option, call);
    }
    return Stream.of(ReadFrom.EARLIEST, ReadFrom.LATEST)
        .filter(edge -> edge.value().equalsIgnoreCase(option.text()))
        .findFirst()
        .orElseThrow(() -> option.expected(STARTS));
  }

  private static ReadFrom readFrom(Option option, Value.Call call) {

    if (call.function().equalsIgnoreCase(ReadFrom.GROUP) && !call.argument().isBlank()) {
      return ReadFrom.call(ReadFrom.GROUP, call.argument());
    }
    if (!call.function().equalsIgnoreCase(ReadFrom.OFFSETS)) {
      throw option.expected(STARTS);
    }
    try {
      return ReadFrom.call(ReadFrom.OFFSETS, OffsetList.text(OffsetList.parse(call.argument())));
    } catch (IllegalArgumentException e) {
      throw option.refused(String.valueOf(e.getMessage()));
    }
  }

  private static ReadFrom dispositionTime(Option option, Instant now) {
    return switch (option.key()) {
      case "FROM_TIME" -> ReadFrom.at(option.timestamp(now));
      case "TIME_AGO" ->
          ReadFrom.at(now.minus(option.duration(Duration.ZERO, Duration.ofDays(36_500))));
      default -> throw option.unknown("FROM_TIME and TIME_AGO");
    };
  }

  /** With what a change that this statement replaces was given, and that still applies. */
  public GivenOptions after(Lineage replaced, boolean sameBody) {
    return movesStart() || keepsState
        ? this
        : new GivenOptions(
            lasting,
            replaced.readFrom(),
            replaced.outputFrom(),
            force || (sameBody && !replaced.whole()),
            false);
  }
}
