package dev.streamq.yql.function.library;

import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Values;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.ZonedTimes;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code DateTime::Update}, which replaces parts of what a clock shows. */
public final class TimeUpdates {
  private static final List<String> PARTS =
      List.of("Year", "Month", "Day", "Hour", "Minute", "Second", "Microsecond");
  private static final int ZONE = 1 + PARTS.size();

  private TimeUpdates() {}

  public static void define(Library library) {
    Definition function = library.function("DateTime::Update").takesAny();
    PARTS.forEach(part -> function.option(part, Type.INT64));
    function
        .option("Timezone", Type.STRING)
        .checks(
            site -> {
              List<Expression> arguments = new ArrayList<>(function.arguments(site));
              arguments.set(0, CalendarFunctions.split(site, 0));
              boolean keepsZone =
                  arguments.get(ZONE) instanceof Expression.Constant constant
                      && constant.value() == null;
              return site.call(
                  keepsZone ? CalendarFunctions.splitType(site, 0) : Type.of(Kind.TZTIMESTAMP),
                  arguments);
            })
        .binds(operands -> operands.strictIn(1, args -> update(args, operands.result().kind())));
  }

  /** NULL for a date or a zone that does not exist. */
  private static @Nullable Object update(Values args, Kind kind) {
    LocalDateTime old = Times.split(ZonedTimes.local(args.get(0)));
    Long local;
    try {
      local =
          Times.of(
              LocalDateTime.of(
                      part(args, 1, old.getYear()),
                      part(args, 2, old.getMonthValue()),
                      part(args, 3, old.getDayOfMonth()),
                      part(args, 4, old.getHour()),
                      part(args, 5, old.getMinute()),
                      part(args, 6, old.getSecond()))
                  .with(
                      ChronoField.MICRO_OF_SECOND,
                      part(args, 7, old.get(ChronoField.MICRO_OF_SECOND)))
                  .toInstant(ZoneOffset.UTC),
              Kind.TIMESTAMP64);
    } catch (DateTimeException | ArithmeticException e) {
      return null;
    }
    if (local == null) {
      return null;
    }
    if (!args.has(ZONE)) {
      return ZonedTimes.showing(local, args.get(0), kind);
    }
    ZoneId zone = ZonedTimes.zone(args.text(ZONE));
    return zone == null ? null : ZonedTimes.of(ZonedTimes.instant(local, zone), zone, kind);
  }

  private static int part(Values args, int index, int otherwise) {
    return args.has(index) ? Math.toIntExact(args.integer(index)) : otherwise;
  }
}
