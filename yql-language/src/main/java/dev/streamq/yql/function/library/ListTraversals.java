package dev.streamq.yql.function.library;

import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Coercions;
import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Operands;
import dev.streamq.yql.function.RowBudget;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Type;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The functions that go through a list from its start, and carry a state or stop on the way. */
public final class ListTraversals {
  private ListTraversals() {}

  public static void define(Library library) {
    library
        .function("ListFold")
        .checks(ListTraversals::checkFold)
        .binds(operands -> fold(operands, false, false));
    library
        .function("ListFold1")
        .checks(site -> check(site, true, false))
        .binds(operands -> fold(operands, true, false));
    library
        .function("ListFoldMap")
        .checks(site -> check(site, false, true))
        .binds(operands -> fold(operands, false, true));
    library
        .function("ListFold1Map")
        .checks(site -> check(site, true, true))
        .binds(operands -> fold(operands, true, true));
    for (String suffix : List.of("", "Inclusive")) {
      int beyond = suffix.isEmpty() ? 0 : 1;
      cut(library.function("ListTakeWhile" + suffix), beyond, Arrays::copyOf);
      cut(
          library.function("ListSkipWhile" + suffix),
          beyond,
          (items, at) -> Arrays.copyOfRange(items, at, items.length));
    }
  }

  /** For a function of a list and a lambda that tests its items. */
  static Expression checkTest(CallSite site) {
    Expression.Lambda test = site.expect(2, 2).lambda(1, site.item(0));
    if (Coercions.implicit(test.body(), Type.BOOL).isEmpty()) {
      throw site.refuse(
          1, "The lambda of " + site.function() + " must give Bool, not " + test.type() + ".");
    }
    return site.call(site.list(0).type(), site.list(0), test);
  }

  /** Cuts the list before the first item that fails the test, or {@code beyond} items later. */
  private static void cut(
      Definition function, int beyond, BiFunction<Object[], Integer, Object[]> side) {
    function
        .checks(ListTraversals::checkTest)
        .binds(
            operands -> {
              Operands.Closure test = operands.lambda(1);
              return operands.onFirst(
                  args -> {
                    Object[] items = args.list(0);
                    int at = 0;
                    while (at < items.length
                        && Boolean.TRUE.equals(test.call(args.row, new Object[] {items[at]}))) {
                      at++;
                    }
                    return side.apply(items, Math.min(items.length, at + beyond));
                  });
            });
  }

  private static Expression checkFold(CallSite site) {
    if (site.expect(3, 3).item(0).kind() == Kind.NULL && isEmpty(site.value(0))) {
      return site.value(1);
    }
    Type state = site.typeOf(1);
    Expression.Lambda step = site.lambda(2, site.item(0), state);
    Type wider = Coercions.common(state, step.type());
    if (wider != null && wider.contains(Kind.DECIMAL) && !wider.equals(state)) {
      // Arithmetic gives a Decimal more digits than the start has.
      state = wider;
      step = site.lambda(2, site.item(0), state);
    }
    requireSameState(site, state, step.type());
    return site.call(state, site.list(0), Coercions.widen(site.value(1), state), step);
  }

  /** The items of {@code []} have no type, so no lambda can be checked for them. */
  private static boolean isEmpty(Expression list) {
    return list instanceof Expression.Call call
        && call.function().equals("AsList")
        && call.arguments().isEmpty();
  }

  /**
   * @param byFirst whether the start is a lambda of the first item
   * @param maps whether each step gives a pair of an item of the result and the next state
   */
  private static Expression check(CallSite site, boolean byFirst, boolean maps) {
    if (isEmpty(site.expect(3, 3).list(0))) {
      return maps ? site.list(0) : new Expression.Constant(Type.NULL, null);
    }
    Expression start = byFirst ? site.lambda(1, site.item(0)) : site.value(1);
    Type state = byFirst && maps ? pair(site, 1, start.type()).item(1) : start.type();
    Expression.Lambda step = site.lambda(2, site.item(0), state);
    requireSameState(site, state, maps ? pair(site, 2, step.type()).item(1) : step.type());
    if (byFirst && maps) {
      requireSameState(site, start.type(), step.type());
    }
    return site.call(maps ? Type.list(step.type().item(0)) : state, site.list(0), start, step);
  }

  private static Type pair(CallSite site, int index, Type type) {
    if (type.kind() != Kind.TUPLE || type.items().size() != 2) {
      throw site.refuse(
          index,
          "This lambda of "
              + site.function()
              + " must give a pair (item, state), not "
              + type
              + ".");
    }
    return type;
  }

  private static void requireSameState(CallSite site, Type start, Type next) {
    if (!next.equals(start)) {
      throw site.refuse(
          1,
          site.function()
              + " starts with "
              + start
              + " and its lambda gives "
              + next
              + ". CAST the start.");
    }
  }

  private static Evaluator fold(Operands operands, boolean byFirst, boolean maps) {
    Operands.Closure first = byFirst ? operands.lambda(1) : null;
    Operands.Closure step = operands.lambda(2);
    RowBudget budget = operands.compiler().budget();
    return operands.onFirst(
        args -> {
          Object[] items = args.list(0);
          @Nullable Object[] results = new Object[maps ? items.length : 0];
          Object state = first == null ? operands.get(1).eval(args.row) : null;
          long before = budget.heldFor(args.row);
          for (int i = 0; i < items.length; i++) {
            state =
                i == 0 && first != null
                    ? first.call(args.row, new Object[] {items[0]})
                    : step.call(args.row, items[i], state);
            if (!maps) {
              budget.hold(before, null);
            } else if (state instanceof Object[] pair) {
              results[i] = pair[0];
              state = pair[1];
            }
          }
          return maps ? results : state;
        });
  }
}
