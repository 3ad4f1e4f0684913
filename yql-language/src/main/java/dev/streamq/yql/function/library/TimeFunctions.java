package dev.streamq.yql.function.library;

import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Operands;
import dev.streamq.yql.function.operator.Conversions;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.ZonedTimes;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;

/** The current time, and times and intervals as counts of a unit. */
public final class TimeFunctions {
  private static final Type TIME = Type.TIMESTAMP;

  private TimeFunctions() {}

  public static void define(Library library) {

    for (Kind kind : List.of(Kind.DATE, Kind.DATETIME, Kind.TIMESTAMP)) {

      library
          .function("CurrentUtc" + kind.title())
          .impure()
          .checks(site -> site.call(Type.of(kind), perRow(site)))
          .binds(operands -> clock(operands, kind));
      library
          .function("CurrentTz" + kind.title())
          .expands(site -> currentInZone(site.expect(1, Definition.MANY), kind));
    }

    defineUnits(library);
  }

  /** Any argument makes it the time of each row. The arguments themselves are never computed. */
  private static Expression perRow(CallSite site) {
    return Expression.Constant.of(Type.BOOL, !site.expect(0, Definition.MANY).values().isEmpty());
  }

  private static Expression currentInZone(CallSite site, Kind kind) {
    Expression now =
        new Expression.Call(
            "CurrentUtcTimestamp",
            List.of(Expression.Constant.of(Type.BOOL, site.values().size() > 1)),
            TIME);
    Expression zoned =
        new Expression.Call(
            "AddTimezone",
            List.of(now, CalendarFunctions.zone(site, 0)),
            Type.of(Kind.TZTIMESTAMP));
    return Conversions.cast(zoned, Type.of(Kind.valueOf("TZ" + kind.name())));
  }

  private static Evaluator clock(Operands operands, Kind kind) {
    if ((Boolean) operands.constant(0)) {
      InstantSource clock = operands.compiler().environment().clock();
      return row -> Times.checked(ChronoUnit.MICROS.between(Instant.EPOCH, clock.instant()), kind);
    }
    Long fixed = Times.checked(operands.compiler().environment().startedAt(), kind);
    return row -> fixed;
  }

  private static void defineUnits(Library library) {
    Map<String, Long> units =
        Map.of(
            "Days", Times.DAY,
            "Hours", Times.HOUR,
            "Minutes", Times.MINUTE,
            "Seconds", Times.SECOND,
            "Milliseconds", Times.MILLISECOND,
            "Microseconds", 1L);
    units.forEach(
        (name, unit) -> {
          boolean ofInstants = unit <= Times.SECOND;
          library
              .function("DateTime::IntervalFrom" + name)
              .takes(Type.INT64)
              .returns(Type.INTERVAL, args -> Times.scaled(args.integer(0), unit, Kind.INTERVAL));
          library
              .function("DateTime::Interval64From" + name)
              .takes(Type.INT64)
              .returns(
                  Type.of(Kind.INTERVAL64),
                  args -> Times.scaled(args.integer(0), unit, Kind.INTERVAL64));
          library
              .function("DateTime::To" + name)
              .checks(site -> checkCount(site.expect(1, 1), unit, ofInstants))
              .binds(
                  operands -> operands.strict(args -> count(args.get(0), operands.kind(0), unit)));
          if (ofInstants) {
            library
                .function("DateTime::From" + name)
                .takes(Type.INT64)
                .returns(TIME, args -> Times.scaled(args.integer(0), unit, Kind.TIMESTAMP));
            library
                .function("DateTime::From" + name + "64")
                .takes(Type.INT64)
                .returns(
                    Type.TIMESTAMP64,
                    args -> Times.scaled(args.integer(0), unit, Kind.TIMESTAMP64));
          }
        });
  }

  private static long count(Object value, Kind kind, long unit) {
    return kind.isInterval() ? (Long) value / unit : Math.floorDiv(ZonedTimes.micros(value), unit);
  }

  private static Expression checkCount(CallSite site, long unit, boolean ofInstants) {
    if (site.kind(0).isWide() && (ofInstants || site.kind(0).isInterval())) {
      return site.call(Type.INT64, site.value(0));
    }
    if (ofInstants && site.kind(0).isTime()) {
      return site.call(unit == Times.SECOND ? Type.UINT32 : Type.UINT64, site.value(0));
    }
    return site.call(unit > Times.SECOND ? Type.INT32 : Type.INT64, site.as(0, Type.INTERVAL));
  }
}
