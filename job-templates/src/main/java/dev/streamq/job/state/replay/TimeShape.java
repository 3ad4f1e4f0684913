package dev.streamq.job.state.replay;

import com.fasterxml.jackson.databind.JsonNode;
import dev.streamq.job.flinksql.FlinkSqlNode;
import dev.streamq.runtime.guard.Lateness;
import dev.streamq.yql.plan.FlinkSqlPlan;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.runtime.util.TimeWindowUtil;

/**
 * How the results of a Flink SQL node depend on the event times of its rows. Times are in
 * milliseconds.
 */
sealed interface TimeShape {
  /** Before all rows. */
  long ALWAYS = Long.MIN_VALUE;

  /** Nodes of one kind take the place of one another by preference. */
  String kind();

  /** A measure by which the most similar one is chosen. */
  default long length() {
    return 1;
  }

  /** At this watermark, the time up to which no row waits for its results any more. */
  default long writtenAt(long watermark) {
    return watermark;
  }

  /** The earliest time of the input's rows on which the results from that time on depend. */
  long neededFrom(long time, int input);

  /**
   * Tumbling, hopping and cumulating windows, which end at the multiples of a step in the zone's
   * own time.
   */
  record Grid(long length, long step, long offset, boolean cumulates, ZoneId zone)
      implements TimeShape {
    @Override
    public String kind() {
      return "window";
    }

    @Override
    public long writtenAt(long watermark) {
      return TimeWindowUtil.toEpochMillsForTimer(
          floor(TimeWindowUtil.toUtcTimestampMills(watermark + 1, zone) - length, step)
              + length
              - 1,
          zone);
    }

    @Override
    public long neededFrom(long time, int input) {
      long local = TimeWindowUtil.toUtcTimestampMills(time, zone);
      return TimeWindowUtil.toEpochMills(
          cumulates ? floor(local, length) : floor(local - length, step) + step, zone);
    }

    private long floor(long time, long unit) {
      return time - Math.floorMod(time - offset, unit);
    }
  }

  /** A session may have begun at any time. */
  record Session(long length) implements TimeShape {
    @Override
    public String kind() {
      return "session";
    }

    @Override
    public long writtenAt(long watermark) {
      return watermark - length;
    }

    @Override
    public long neededFrom(long time, int input) {
      return ALWAYS;
    }
  }

  /** {@code waits} is that of {@link FlinkSqlNode#paddingWaits}. */
  record Interval(long length, List<Long> waits) implements TimeShape {
    @Override
    public String kind() {
      return "interval-join";
    }

    @Override
    public long writtenAt(long watermark) {
      return watermark - waits.stream().reduce(0L, Math::max);
    }

    /** Whether a row that still waits has had a partner depends on rows that are earlier again. */
    @Override
    public long neededFrom(long time, int input) {
      return time - length * (waits.isEmpty() ? 1 : 2) - 1;
    }
  }

  /**
   * Results that come when the watermark passes a row. They look back so far on the first input,
   * and without limit on the second.
   */
  record ByRow(String kind, OptionalLong horizon) implements TimeShape {
    @Override
    public long neededFrom(long time, int input) {
      return input == 0 && horizon.isPresent() ? time - horizon.getAsLong() : ALWAYS;
    }
  }

  /** Empty unless the node keeps a watermark. */
  static Optional<TimeShape> of(FlinkSqlNode node, FlinkSqlPlan plan) {
    if (node.lateness()
        .filter(lateness -> lateness != Lateness.NEVER && lateness != Lateness.COUNTED_LATER)
        .isEmpty()) {
      return Optional.empty();
    }
    JsonNode json = node.json();
    return Optional.of(
        switch (node.type()) {
          case "interval-join" ->
              new Interval(
                  Math.max(
                      Math.abs(json.findPath("leftLowerBound").asLong()),
                      Math.abs(json.findPath("leftUpperBound").asLong())),
                  node.paddingWaits(plan));
          case "over-aggregate" -> new ByRow(node.type(), rangeOf(json.path("overSpec")));
          case "match" ->
              new ByRow(
                  node.type(),
                  json.at("/matchSpec/interval").has("value")
                      ? OptionalLong.of(json.at("/matchSpec/interval/value").asLong())
                      : OptionalLong.empty());
          case "temporal-join", "temporal-sort" -> new ByRow(node.type(), OptionalLong.of(0));
          case "deduplicate" -> new ByRow(node.type(), OptionalLong.empty());
          default -> windowOf(json.findPath("window"), zoneOf(json, plan));
        });
  }

  private static OptionalLong rangeOf(JsonNode spec) {
    JsonNode group = spec.at("/groups/0");
    JsonNode offset = group.at("/lowerBound/offset");
    if (group.path("isRows").asBoolean() || offset.isMissingNode()) {
      return OptionalLong.empty();
    }
    JsonNode constant =
        offset.has("value")
            ? offset
            : spec.path("constants")
                .path(offset.path("inputIndex").asInt() - spec.path("originalInputFields").asInt());
    return OptionalLong.of(constant.path("value").asLong());
  }

  private static TimeShape windowOf(JsonNode window, ZoneId zone) {
    if (window.has("gap")) {
      return new Session(millis(window, "gap"));
    }
    long length = millis(window, "size") + millis(window, "maxSize");
    long step = millis(window, "slide") + millis(window, "step");
    return new Grid(
        length, step == 0 ? length : step, millis(window, "offset"), window.has("maxSize"), zone);
  }

  private static long millis(JsonNode window, String field) {
    return window.hasNonNull(field) ? Duration.parse(window.path(field).asText()).toMillis() : 0;
  }

  private static ZoneId zoneOf(JsonNode json, FlinkSqlPlan plan) {
    JsonNode time =
        json.has("window")
            ? json.at("/window/timeField/fieldType")
            : json.findPath("timeAttributeType");
    return ZoneId.of(
        time.toString().contains("LOCAL")
            ? plan.settings().getOrDefault(TableConfigOptions.LOCAL_TIME_ZONE.key(), "UTC")
            : "UTC");
  }
}
