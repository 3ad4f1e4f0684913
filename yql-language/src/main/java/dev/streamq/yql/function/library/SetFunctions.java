package dev.streamq.yql.function.library;

import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Coercions;
import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Operands;
import dev.streamq.yql.function.Values;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.ValueOrder;
import dev.streamq.yql.value.row.Row;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The functions that go by the keys of Dicts. A set is a Dict whose values are NULL. */
public final class SetFunctions {
  /** Whether a key stays, by which of two Dicts have it. */
  private interface Rule {
    boolean keeps(boolean inLeft, boolean inRight);
  }

  private SetFunctions() {}

  public static void define(Library library) {
    library
        .function("DictCreate")
        .expands(site -> empty(site.expect(2, 2), site.argument(1).type().erased()));
    library.function("SetCreate").expands(site -> empty(site.expect(1, 1), Type.NULL));
    library
        .function("ToSet")
        .checks(
            site ->
                site.call(
                    Type.dict(site.ordered(site.expect(1, 1).item(0)), Type.NULL), site.list(0)))
        .binds(
            operands -> {
              ValueOrder order = new ValueOrder(operands.result().item(0));
              return operands.strict(
                  args ->
                      Arrays.stream(args.list(0))
                          .filter(Objects::nonNull)
                          .filter(new TreeSet<>(order)::add)
                          .map(key -> new Object[] {key, null})
                          .toArray());
            });
    library
        .function("ToMultiDict")
        .checks(SetFunctions::checkMultiDict)
        .binds(
            operands -> {
              ValueOrder order = new ValueOrder(operands.result().item(0));
              return operands.strict(args -> grouped(args.list(0), order));
            });
    combine(library.function("SetUnion"), (left, right) -> true);
    combine(library.function("SetIntersection"), (left, right) -> left && right);
    combine(library.function("SetSymmetricDifference"), (left, right) -> left != right);
    library
        .function("SetDifference")
        .checks(
            site -> {
              List<Expression> dicts =
                  withCommonKeys(site.expect(2, 2), site.container(1, Kind.DICT));
              return site.call(dicts.get(0).type(), dicts);
            })
        .binds(
            operands ->
                operands.strict(
                    args -> {
                      Set<Object> removed = byKey(args.list(1), operands).keySet();
                      return Arrays.stream(args.list(0))
                          .filter(pair -> !removed.contains(keyOf(pair)))
                          .toArray();
                    }));
    test(library.function("SetIncludes"), Set::containsAll);
    test(
        library.function("SetIsDisjoint"),
        (keys, others) -> others.stream().noneMatch(keys::contains));
  }

  private static Expression empty(CallSite site, Type value) {
    Type key = site.ordered(site.argument(0).type().erased());
    return new Expression.Call(
        "ToDict",
        List.of(
            new Expression.Call("AsList", List.of(), Type.list(Type.tuple(List.of(key, value))))),
        Type.dict(key, value));
  }

  private static Expression checkMultiDict(CallSite site) {
    Type pair = site.expect(1, 1).item(0);
    if (pair.kind() != Kind.TUPLE || pair.items().size() != 2) {
      throw site.refuse(0, "ToMultiDict needs a List of pairs, as in [(\"a\", 1)].");
    }
    return site.call(Type.dict(site.ordered(pair.item(0)), Type.list(pair.item(1))), site.list(0));
  }

  /** A Dict of the values of each key, in the order of the keys. */
  static Object[] grouped(Object[] pairs, ValueOrder order) {
    Map<Object, List<@Nullable Object>> groups = new TreeMap<>(order);
    for (Object item : pairs) {
      if (item instanceof Object[] pair && pair[0] != null) {
        groups.computeIfAbsent(pair[0], key -> new ArrayList<>()).add(pair[1]);
      }
    }
    return groups.entrySet().stream()
        .map(group -> new Object[] {group.getKey(), group.getValue().toArray()})
        .toArray();
  }

  /** The first argument and another Dict, with their keys converted to one type. */
  private static List<Expression> withCommonKeys(CallSite site, Expression right) {
    Expression left = site.container(0, Kind.DICT);
    Type key = Coercions.common(left.type().item(0), right.type().item(0));
    if (key == null) {
      throw site.refuse(
          site.function()
              + " needs keys of one type, and has "
              + left.type().item(0)
              + " and "
              + right.type().item(0)
              + ". Convert with CAST.");
    }
    return Stream.of(left, right)
        .map(dict -> Coercions.widen(dict, Type.dict(key, dict.type().item(1))))
        .toList();
  }

  private static void combine(Definition function, Rule rule) {
    function
        .checks(
            site -> {
              List<Expression> arguments =
                  new ArrayList<>(withCommonKeys(site.expect(2, 3), site.container(1, Kind.DICT)));
              Type left = arguments.get(0).type();
              if (site.count() == 3) {
                arguments.add(
                    site.lambda(2, left.item(0), left.item(1), arguments.get(1).type().item(1)));
              }
              return site.call(
                  Type.dict(left.item(0), site.count() == 3 ? arguments.get(2).type() : Type.NULL),
                  arguments);
            })
        .binds(
            operands -> {
              Operands.Closure merge =
                  operands.count() == 3 ? operands.lambda(2) : (row, arguments) -> null;
              return operands.onFirst(
                  args ->
                      operands.get(1).eval(args.row) instanceof Object[] right
                          ? combined(
                              byKey(args.list(0), operands),
                              byKey(right, operands),
                              rule,
                              merge,
                              args.row)
                          : null);
            });
  }

  private static Object[] combined(
      NavigableMap<Object, @Nullable Object> left,
      NavigableMap<Object, @Nullable Object> right,
      Rule rule,
      Operands.Closure merge,
      Row row) {
    Set<Object> keys = new TreeSet<>(left.navigableKeySet());
    keys.addAll(right.keySet());
    Values.listLength(keys.size());
    return keys.stream()
        .filter(key -> rule.keeps(left.containsKey(key), right.containsKey(key)))
        .map(key -> new Object[] {key, merge.call(row, key, left.get(key), right.get(key))})
        .toArray();
  }

  private static void test(Definition function, BiPredicate<Set<Object>, Set<Object>> test) {
    function
        .checks(
            site -> {
              Expression others =
                  site.expect(2, 2).kind(1) == Kind.LIST
                      ? new Expression.Call(
                          "ToSet",
                          List.of(site.list(1)),
                          Type.dict(site.ordered(site.item(1)), Type.NULL))
                      : site.container(1, Kind.DICT);
              return site.call(Type.BOOL, withCommonKeys(site, others));
            })
        .binds(
            operands ->
                operands.strict(
                    args ->
                        test.test(
                            byKey(args.list(0), operands).keySet(),
                            byKey(args.list(1), operands).keySet())));
  }

  private static NavigableMap<Object, @Nullable Object> byKey(Object[] pairs, Operands operands) {
    NavigableMap<Object, @Nullable Object> values =
        new TreeMap<>(new ValueOrder(operands.type(0).item(0)));
    Arrays.stream(pairs).forEach(pair -> values.put(keyOf(pair), ((Object[]) pair)[1]));
    return values;
  }

  private static Object keyOf(Object pair) {
    return ((Object[]) pair)[0];
  }
}
