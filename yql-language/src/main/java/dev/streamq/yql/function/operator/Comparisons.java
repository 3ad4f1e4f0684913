package dev.streamq.yql.function.operator;

import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Coercions;
import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Operands;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Numbers;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.ValueOrder;
import dev.streamq.yql.value.ZonedTimes;
import dev.streamq.yql.value.row.Row;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The operators that compare. Numbers of any two types compare exactly. */
public final class Comparisons {
  /**
   * IN as standard SQL has it: an OR of equalities, so NULL where a NULL leaves the answer open.
   */
  public static final String ANSI_IN = "ANSI IN";

  /** The order of two values of which one is NaN. */
  private static final int UNORDERED = Integer.MIN_VALUE;

  private Comparisons() {}

  public static void define(Library library) {
    operator(library, "==", order -> order == 0);
    operator(library, "!=", order -> order != 0);
    operator(library, "<", order -> order < 0 && order != UNORDERED);
    operator(library, "<=", order -> order <= 0 && order != UNORDERED);
    operator(library, ">", order -> order > 0);
    operator(library, ">=", order -> order >= 0);
    library
        .function("IS DISTINCT FROM")
        .checks(site -> site.call(Type.BOOL, comparable(site.expect(2, 2), 0, 1)))
        .binds(
            operands -> {
              Comparator<Object> order = order(operands.type(0), operands.type(1));
              return operands.strictIn(
                  0,
                  args ->
                      (args.has(0) && args.has(1))
                          ? (order.compare(args.get(0), args.get(1)) != 0)
                          : (args.has(0) != args.has(1)));
            });
    library
        .function("IS NULL")
        .checks(site -> site.expect(1, 1).call(Type.BOOL, site.values()))
        .binds(operands -> operands.strictIn(0, args -> !args.has(0)));
    library
        .function("BETWEEN")
        .expands(
            site ->
                test(
                    "AND",
                    List.of(
                        test(">=", comparable(site.expect(3, 3), 0, 1)),
                        test("<=", comparable(site, 0, 2)))));
    library.function("IN").checks(Comparisons::checkIn).binds(Comparisons::bindIn);
    library
        .function(ANSI_IN)
        .checks(site -> test(ANSI_IN, checkIn(site).children()))
        .binds(Comparisons::bindAnsiIn);
    extreme(library.function("MAX_OF", "GREATEST"), 1);
    extreme(library.function("MIN_OF", "LEAST"), -1);
  }

  private static Expression test(String operator, List<Expression> operands) {
    return new Expression.Call(operator, operands, Type.BOOL);
  }

  private static void operator(Library library, String name, IntPredicate holds) {
    library
        .function(name)
        .checks(site -> site.call(Type.BOOL, comparable(site.expect(2, 2), 0, 1)))
        .binds(
            operands -> {
              Comparator<Object> order = order(operands.type(0), operands.type(1));
              if (!operands.kind(0).isContainer()) {
                return operands.strict(args -> holds.test(order.compare(args.get(0), args.get(1))));
              }
              boolean equality = holds.test(-1) == holds.test(1);
              return operands.strict(
                  args -> {
                    Integer known =
                        knownOrder(args.get(0), args.get(1), operands.type(0), equality);
                    return known == null ? null : holds.test(known);
                  });
            });
  }

  /**
   * Null if the order depends on a NULL inside the values. For equality, a difference in any other
   * item decides the result.
   */
  private static @Nullable Integer knownOrder(
      @Nullable Object left, @Nullable Object right, Type type, boolean equality) {
    if (left == null || right == null) {
      return null;
    }
    if (!(left instanceof Object[] one && right instanceof Object[] other)) {
      return order(type, type).compare(left, right);
    }
    boolean unknown = false;
    for (int i = 0; i < Math.min(one.length, other.length); i++) {
      Integer order =
          knownOrder(one[i], other[i], type.item(type.kind() == Kind.LIST ? 0 : i), equality);
      if (order == null ? !equality : order != 0) {
        return order;
      }
      unknown |= order == null;
    }
    return (unknown && one.length == other.length)
        ? null
        : Integer.valueOf(Integer.compare(one.length, other.length));
  }

  private static List<Expression> comparable(CallSite site, int left, int right) {
    List<Expression> pair = DecimalLiterals.among(List.of(site.value(left), site.value(right)));
    Type common = requireComparable(site, site.typeOf(left), site.typeOf(right));
    return common.kind().isContainer()
        ? pair.stream().map(value -> Coercions.widen(value, common)).toList()
        : pair;
  }

  private static Type requireComparable(CallSite site, Type left, Type right) {
    Type common = Coercions.common(left, right);
    if (common == null) {
      throw site.refuse(
          "Cannot compare "
              + left
              + " with "
              + right
              + ". Convert one side with CAST"
              + (left.kind().isTime() ? ", or write Timestamp(\"...\")." : "."));
    }
    return site.ordered(common);
  }

  /** For values that are not NULL. Containers must have been given one type. */
  private static Comparator<Object> order(Type leftType, Type rightType) {
    Kind left = leftType.kind();
    Kind right = rightType.kind();
    if (left.isFloating() || right.isFloating() || left == Kind.DECIMAL || right == Kind.DECIMAL) {
      return (a, b) -> isNan(a) || isNan(b) ? UNORDERED : Numbers.compare(a, left, b, right);
    }
    if (left.isInteger() && (left == Kind.UINT64) != (right == Kind.UINT64)) {
      // A negative long is either a signed value below zero, or a Uint64 above every signed value.
      int ifNegative = left == Kind.UINT64 ? 1 : -1;
      return (a, b) -> ((Long) a | (Long) b) < 0 ? ifNegative : Long.compare((Long) a, (Long) b);
    }
    return left.isZoned() || right.isZoned()
        ? Comparator.comparingLong(ZonedTimes::micros)
        : new ValueOrder(leftType);
  }

  private static boolean isNan(Object number) {
    return number instanceof Double real && real.isNaN();
  }

  private static Expression checkIn(CallSite site) {
    Expression among = site.expect(2, 2).value(1);
    if (among instanceof Expression.Call tuple && tuple.function().equals("AsTuple")) {
      List<Expression> items =
          site.kind(0) == Kind.DECIMAL
              ? tuple.arguments().stream().map(DecimalLiterals::of).toList()
              : tuple.arguments();
      // In x IN ($list) the brackets add nothing.
      boolean collection =
          items.size() == 1
              && items.get(0).type().kind().isContainer()
              && !site.kind(0).isContainer();
      among = collection ? items.get(0) : Containers.list(site, items);
    }
    Type type = among.type();
    if (type.kind() == Kind.DICT) {
      among = new Expression.Call("DictKeys", List.of(among), Type.list(type.item(0)));
    } else if (type.kind() != Kind.LIST) {
      throw site.refuse(1, "IN needs values in brackets, a List or a Dict, not " + type + ".");
    }
    return membership(site, site.value(0), among);
  }

  /** As in YQL, a NULL among the items matches nothing and does not make the result NULL. */
  public static Expression membership(CallSite site, Expression value, Expression list) {
    Type common = requireComparable(site, value.type(), list.type().item(0));
    return common.kind().isContainer()
        ? test(
            "IN", List.of(Coercions.widen(value, common), Coercions.widen(list, Type.list(common))))
        : test("IN", List.of(value, list));
  }

  private static Evaluator bindIn(Operands operands) {
    Type item = operands.type(1).item(0);
    Comparator<Object> order = order(item, operands.type(0));
    Object known = operands.isConstant(1) ? operands.get(1).eval(Row.EMPTY) : null;
    if (known != null && !item.kind().isFloating()) {
      Object[] sorted =
          Arrays.stream((Object[]) known)
              .filter(Objects::nonNull)
              .sorted(new ValueOrder(item))
              .toArray();
      return operands.onFirst(args -> Arrays.binarySearch(sorted, args.get(0), order) >= 0);
    }
    return operands.strict(
        args ->
            Arrays.stream(args.list(1))
                .anyMatch(next -> next != null && order.compare(next, args.get(0)) == 0));
  }

  private static Evaluator bindAnsiIn(Operands operands) {
    Type type = operands.type(0);
    Comparator<Object> order = order(type, operands.type(1).item(0));
    return operands.strictIn(
        0,
        args -> {
          if (!args.has(1)) {
            return null;
          }
          boolean unknown = false;
          for (Object item : args.list(1)) {
            Integer known =
                !args.has(0) || item == null || type.kind().isContainer()
                    ? knownOrder(args.items[0], item, type, true)
                    : Integer.valueOf(order.compare(args.get(0), item));
            if (known != null && known == 0) {
              return true;
            }
            unknown |= known == null;
          }
          return unknown ? null : false;
        });
  }

  private static void extreme(Definition function, int sign) {
    function
        .checks(
            site -> {
              Coercions.Unified all = site.unify(site.expect(1, Definition.MANY).values());
              return site.call(site.ordered(all.type()), all.values());
            })
        .binds(
            operands -> {
              ValueOrder order = new ValueOrder(operands.result());
              return operands.strict(
                  args ->
                      Collections.max(
                          Arrays.asList(args.items), sign > 0 ? order : order.reversed()));
            });
  }
}
