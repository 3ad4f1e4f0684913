package dev.streamq.yql.function.library;

import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Values;
import dev.streamq.yql.function.operator.Conversions;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.ZonedTimes;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.WeekFields;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The functions of {@code DateTime::} that go by a calendar and a clock: those of the value's time
 * zone, or of UTC. What YQL calls a split time is a Timestamp, Timestamp64 or TzTimestamp here.
 */
public final class CalendarFunctions {
  private static final int MAX_SHIFT = 120_000;

  /** Gives a time on the clock for the time that it shows. */
  @FunctionalInterface
  private interface Move {
    @Nullable Long from(long local, Values args);
  }

  private CalendarFunctions() {}

  public static void define(Library library) {
    library
        .function("DateTime::Split")
        .checks(site -> site.call(splitType(site.expect(1, 1), 0), split(site, 0)))
        .binds(operands -> operands.get(0));
    for (Kind kind : Kind.values()) {
      if (kind.isTime()) {
        ofTime(
            library.function("DateTime::Make" + kind.title()),
            Type.of(kind),
            time -> ZonedTimes.convert(time, kind));
      }
    }
    defineZones(library);
    defineParts(library);
    defineMoves(library);
  }

  static Type splitType(CallSite site, int index) {
    if (site.kind(index).isZoned()) {
      return Type.of(Kind.TZTIMESTAMP);
    }
    return site.kind(index).isWide() ? Type.TIMESTAMP64 : Type.TIMESTAMP;
  }

  /** The argument, which must be a time. It keeps its range and its zone. */
  static Expression split(CallSite site, int index) {
    return site.as(index, splitType(site, index));
  }

  private static void ofTime(
      Definition function, Type result, Function<Object, @Nullable Object> body) {
    function
        .checks(site -> site.call(result, split(site.expect(1, 1), 0)))
        .binds(operands -> operands.strict(args -> body.apply(args.get(0))));
  }

  private static void defineZones(Library library) {
    library
        .function("AddTimezone")
        .checks(CalendarFunctions::checkZone)
        .binds(
            operands ->
                operands.strict(args -> inZone(args, operands.kind(0), operands.result().kind())));
    library
        .function("RemoveTimezone")
        .expands(
            site -> {
              Expression time =
                  site.expect(1, 1).such(0, type -> type.kind().isZoned(), "a time with a zone");
              return Conversions.cast(
                  time,
                  Type.of(withUnit(site.kind(0), Kind.DATE, Kind.DATETIME, Kind.TIMESTAMP))
                      .withOptional(true));
            });
    ofTime(
        library.function("DateTime::GetTimezoneName"),
        Type.STRING,
        time -> Texts.bytes(ZonedTimes.zoneOf(time).getId()));
  }

  private static Expression checkZone(CallSite site) {
    Expression time = site.expect(2, 2).such(0, type -> type.kind().isTime(), "a date or time");
    return site.call(
        Type.of(withUnit(site.kind(0), Kind.TZDATE, Kind.TZDATETIME, Kind.TZTIMESTAMP)),
        time,
        zone(site, 1));
  }

  static Expression zone(CallSite site, int index) {
    Expression zone = site.as(index, Type.STRING);
    if (zone instanceof Expression.Constant constant
        && constant.text() != null
        && ZonedTimes.zone(constant.text()) == null) {
      throw site.refuse(
          index,
          Texts.quote(site.constantText(index))
              + " is no time zone. Write one such as \"Europe/Berlin\".");
    }
    return zone;
  }

  private static Kind withUnit(Kind like, Kind... choices) {
    return Stream.of(choices).filter(kind -> kind.unit() == like.unit()).findFirst().orElseThrow();
  }

  /** A date stays the same date, and a time the same instant. */
  private static @Nullable Object inZone(Values args, Kind from, Kind to) {
    ZoneId zone = ZonedTimes.zone(args.text(1));
    if (zone == null) {
      return null;
    }
    return ZonedTimes.of(
        from.unit() == Times.DAY
            ? ZonedTimes.instant(ZonedTimes.local(args.get(0)), zone)
            : ZonedTimes.micros(args.get(0)),
        zone,
        to);
  }

  private static void defineParts(Library library) {
    part(library, "Year", Kind.UINT16, LocalDateTime::getYear);
    part(library, "DayOfYear", Kind.UINT16, LocalDateTime::getDayOfYear);
    part(library, "Month", Kind.UINT8, LocalDateTime::getMonthValue);
    part(
        library,
        "WeekOfYear",
        Kind.UINT8,
        time -> time.get(WeekFields.of(DayOfWeek.MONDAY, 1).weekOfYear()));
    part(
        library,
        "WeekOfYearIso8601",
        Kind.UINT8,
        time -> time.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR));
    part(library, "DayOfMonth", Kind.UINT8, LocalDateTime::getDayOfMonth);
    part(library, "DayOfWeek", Kind.UINT8, time -> time.getDayOfWeek().getValue());
    part(library, "Hour", Kind.UINT8, LocalDateTime::getHour);
    part(library, "Minute", Kind.UINT8, LocalDateTime::getMinute);
    part(library, "Second", Kind.UINT8, LocalDateTime::getSecond);
    part(
        library, "MillisecondOfSecond", Kind.UINT32, time -> time.get(ChronoField.MILLI_OF_SECOND));
    part(
        library, "MicrosecondOfSecond", Kind.UINT32, time -> time.get(ChronoField.MICRO_OF_SECOND));
    ofTime(
        library.function("DateTime::GetMonthName"),
        Type.STRING,
        time -> title(shown(time).getMonth()));
    ofTime(
        library.function("DateTime::GetDayOfWeekName"),
        Type.STRING,
        time -> title(shown(time).getDayOfWeek()));
    ofTime(
        library.function("DateTime::TimeOfDay"),
        Type.INTERVAL,
        time -> Math.floorMod(ZonedTimes.local(time), Times.DAY));
  }

  private static void part(
      Library library, String name, Kind kind, ToIntFunction<LocalDateTime> part) {
    ofTime(
        library.function("DateTime::Get" + name),
        Type.of(kind),
        time -> (long) part.applyAsInt(shown(time)));
  }

  private static LocalDateTime shown(Object time) {
    return Times.split(ZonedTimes.local(time));
  }

  /** Such as "January". */
  private static byte[] title(Enum<?> name) {
    return Texts.bytes(name.name().charAt(0) + name.name().substring(1).toLowerCase(Locale.ROOT));
  }

  private static void defineMoves(Library library) {
    period(library, "Year", Period.ofYears(1), day -> day.withDayOfYear(1));
    period(library, "Quarter", Period.ofMonths(3), day -> day.with(IsoFields.DAY_OF_QUARTER, 1));
    period(library, "Month", Period.ofMonths(1), day -> day.withDayOfMonth(1));
    period(library, "Week", Period.ofWeeks(1), day -> day.with(DayOfWeek.MONDAY));
    period(library, "Day", Period.ofDays(1), day -> day);
    move(
        library.function("DateTime::StartOf"),
        Type.INTERVAL,
        (local, args) -> startOf(local, Math.abs(args.integer(1))));
    move(
        library.function("DateTime::EndOf"),
        Type.INTERVAL,
        (local, args) -> endOf(local, Math.abs(args.integer(1))));
    Map.of("Years", 12, "Quarters", 3, "Months", 1)
        .forEach(
            (name, months) ->
                move(
                    library.function("DateTime::Shift" + name),
                    Type.INT32,
                    (local, args) ->
                        Math.abs(args.integer(1)) > MAX_SHIFT
                            ? null
                            : Times.of(
                                Times.split(local)
                                    .plusMonths(args.integer(1) * months)
                                    .toInstant(ZoneOffset.UTC),
                                Kind.TIMESTAMP64)));
  }

  private static void period(
      Library library, String name, Period length, UnaryOperator<LocalDate> first) {
    move(
        library.function("DateTime::StartOf" + name),
        null,
        (local, args) -> first.apply(Times.split(local).toLocalDate()).toEpochDay() * Times.DAY);
    move(
        library.function("DateTime::EndOf" + name),
        null,
        (local, args) ->
            first.apply(Times.split(local).toLocalDate()).plus(length).toEpochDay() * Times.DAY
                - 1);
  }

  /** {@code amount} is the type of the second argument, if there is one. */
  private static void move(Definition function, @Nullable Type amount, Move move) {
    function
        .checks(
            site ->
                amount == null
                    ? site.call(splitType(site.expect(1, 1), 0), split(site, 0))
                    : site.call(
                        splitType(site.expect(2, 2), 0), split(site, 0), site.as(1, amount)))
        .binds(
            operands ->
                operands.strict(
                    args -> {
                      Long local = move.from(ZonedTimes.local(args.get(0)), args);
                      return local == null
                          ? null
                          : ZonedTimes.showing(local, args.get(0), operands.result().kind());
                    }));
  }

  /**
   * As in YQL, steps count from the start of the day, and one of a day or more gives that start.
   */
  private static long startOf(long time, long step) {
    return step == 0 ? time : time - Math.floorMod(time, Times.DAY) % step;
  }

  /** The last microsecond of the step, which ends with the day at the latest. */
  private static long endOf(long time, long step) {
    return step == 0
        ? time
        : Math.min(startOf(time, step) + step, startOf(time, Times.DAY) + Times.DAY) - 1;
  }
}
