package dev.streamq.yql.function.library;

import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.TimePattern;
import dev.streamq.yql.value.Type;

/** {@code DateTime::Format} and the functions that parse times. */
public final class TimeFormat {
  private TimeFormat() {}

  public static void define(Library library) {
    library
        .function("DateTime::Format")
        .curried()
        .checks(site -> site.call(Type.STRING, pattern(site), CalendarFunctions.split(site, 1)))
        .binds(
            operands -> {
              TimePattern pattern = new TimePattern(Texts.string((byte[]) operands.constant(0)));
              return operands.strict(args -> Texts.bytes(pattern.format(args.get(1))));
            });
    parser(library, "DateTime::Parse", Type.TIMESTAMP);
    parser(library, "DateTime::Parse64", Type.TIMESTAMP64);
  }

  private static void parser(Library library, String name, Type result) {
    library
        .function(name)
        .curried()
        .checks(site -> site.call(result, pattern(site), site.as(1, Type.STRING)))
        .binds(
            operands -> {
              TimePattern pattern = new TimePattern(Texts.string((byte[]) operands.constant(0)));
              return operands.strict(args -> pattern.parse(args.text(1), result.kind()));
            });
  }

  private static Expression pattern(CallSite site) {
    String pattern = site.expect(2, 2).constantText(0);
    site.checked(0, () -> new TimePattern(pattern));
    return site.value(0);
  }
}
