package dev.streamq.yql.function.library;

import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Operands;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.TimePattern;
import dev.streamq.yql.value.Type;
import java.util.ArrayList;
import java.util.List;

/** {@code DateTime::Format} and the functions that parse times. */
public final class TimeFormat {
  private static final List<String> FLAGS =
      List.of("AlwaysWriteFractionalSeconds", "WriteOffsetWithColon");

  private TimeFormat() {}

  public static void define(Library library) {
    library
        .function("DateTime::Format")
        .curried()
        .checks(TimeFormat::checkFormat)
        .binds(
            operands -> {
              TimePattern pattern =
                  new TimePattern(
                      Texts.string((byte[]) operands.constant(0)),
                      flag(operands, 0),
                      flag(operands, 1));
              return operands.strict(args -> Texts.bytes(pattern.format(args.get(1))));
            });
    parser(library, "DateTime::Parse", Type.TIMESTAMP);
    parser(library, "DateTime::Parse64", Type.TIMESTAMP64);
  }

  /** The flags follow the pattern in a call, and come last in a plan, if there are any. */
  private static Expression checkFormat(CallSite site) {
    site.requireCount(site.count(), 2, 2 + FLAGS.size());
    List<Expression> arguments =
        new ArrayList<>(List.of(pattern(site), CalendarFunctions.split(site, site.count() - 1)));
    if (site.count() > 2) {
      FLAGS.forEach(flag -> arguments.add(Expression.Constant.of(Type.BOOL, false)));
    }
    for (int i = 1; i < site.count() - 1; i++) {
      String name = site.argument(i).name();
      if (name != null && !FLAGS.contains(name)) {
        throw site.refuse(
            i, "The named arguments of DateTime::Format are " + String.join(" and ", FLAGS) + ".");
      }
      arguments.set(
          2 + (name == null ? i - 1 : FLAGS.indexOf(name)),
          Expression.Constant.of(Type.BOOL, site.constant(i, Type.BOOL)));
    }
    return site.call(Type.STRING, arguments);
  }

  private static boolean flag(Operands operands, int index) {
    return operands.count() > 2 && (Boolean) operands.constant(2 + index);
  }

  private static void parser(Library library, String name, Type result) {
    library
        .function(name)
        .curried()
        .checks(site -> site.call(result, pattern(site.expect(2, 2)), site.as(1, Type.STRING)))
        .binds(
            operands -> {
              TimePattern pattern = new TimePattern(Texts.string((byte[]) operands.constant(0)));
              return operands.strict(args -> pattern.parse(args.text(1), result.kind()));
            });
  }

  private static Expression pattern(CallSite site) {
    String pattern = site.constantText(0);
    site.checked(0, () -> new TimePattern(pattern));
    return site.value(0);
  }
}
