package dev.streamq.yql.function.library;

import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Coercions;
import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Operands;
import dev.streamq.yql.function.RowBudget;
import dev.streamq.yql.function.Values;
import dev.streamq.yql.function.operator.Comparisons;
import dev.streamq.yql.function.operator.Containers;
import dev.streamq.yql.function.operator.DecimalArithmetic;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.ValueCodec;
import dev.streamq.yql.value.ValueOrder;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.TreeSet;
import java.util.function.IntBinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The functions on lists. */
public final class ListFunctions {
  private ListFunctions() {}

  public static void define(Library library) {
    defineViews(library);
    defineSearches(library);
    defineSummaries(library);
    defineLambdas(library);
    defineBuilders(library);
    sort(library.function("ListSort", "ListSortAsc"), false);
    sort(library.function("ListSortDesc"), true);
    top(library.function("ListTop", "ListTopAsc", "ListTopSort", "ListTopSortAsc"), "ListSort");
    top(library.function("ListTopDesc", "ListTopSortDesc"), "ListSortDesc");
  }

  /** A function of one list, whose result's type follows from the type of its items. */
  private static Definition ofList(Definition function, UnaryOperator<Type> result) {
    return function.checks(
        site -> site.call(result.apply(site.expect(1, 1).item(0)), site.list(0)));
  }

  private static void view(Definition function, UnaryOperator<Type> result, Operands.Body body) {
    ofList(function, result).binds(operands -> operands.strict(body));
  }

  private static Stream<Object> present(Values args) {
    return Arrays.stream(args.list(0)).filter(Objects::nonNull);
  }

  private static void defineViews(Library library) {
    view(library.function("ListLength"), item -> Type.UINT64, args -> (long) args.list(0).length);
    view(library.function("ListHasItems"), item -> Type.BOOL, args -> args.list(0).length > 0);
    view(
        library.function("ListHead"),
        item -> item,
        args -> args.list(0).length == 0 ? null : args.list(0)[0]);
    view(
        library.function("ListLast"),
        item -> item,
        args -> args.list(0).length == 0 ? null : args.list(0)[args.list(0).length - 1]);
    view(library.function("ListNotNull"), Type::list, args -> present(args).toArray());
    view(
        library.function("ListReverse"),
        Type::list,
        args -> {
          Object[] items = args.list(0).clone();
          Collections.reverse(Arrays.asList(items));
          return items;
        });
    view(
        library.function("ListEnumerate"),
        item -> Type.list(Type.tuple(List.of(Type.UINT64, item))),
        args ->
            IntStream.range(0, args.list(0).length)
                .mapToObj(i -> new Object[] {(long) i, args.list(0)[i]})
                .toArray());
    for (String name : List.of("ListTake", "ListSkip")) {
      library
          .function(name)
          .checks(
              site ->
                  site.call(site.expect(2, 2).list(0).type(), site.list(0), site.as(1, Type.INT64)))
          .binds(
              operands ->
                  operands.strict(
                      args -> {
                        Object[] items = args.list(0);
                        int cut = args.size(1, items.length, 0);
                        return name.equals("ListTake")
                            ? Arrays.copyOf(items, cut)
                            : Arrays.copyOfRange(items, cut, items.length);
                      }));
    }
  }

  private static void defineSearches(Library library) {
    library.function("ListHas").expands(ListFunctions::has);
    library
        .function("ListIndexOf")
        .checks(
            site ->
                site.call(
                    Type.UINT64, site.expect(2, 2).list(0), site.as(1, site.ordered(site.item(0)))))
        .binds(
            operands -> {
              ValueOrder order = new ValueOrder(operands.type(0).item(0));
              return operands.strict(
                  args ->
                      LongStream.range(0, args.list(0).length)
                          .filter(i -> order.compare(args.list(0)[(int) i], args.get(1)) == 0)
                          .boxed()
                          .findFirst()
                          .orElse(null));
            });
    library
        .function("ListUniq", "ListUniqStable")
        .checks(site -> site.call(Type.list(site.ordered(site.expect(1, 1).item(0))), site.list(0)))
        .binds(
            operands -> {
              ValueOrder order = new ValueOrder(operands.result().item(0));
              return operands.strict(
                  args -> Arrays.stream(args.list(0)).filter(new TreeSet<>(order)::add).toArray());
            });
  }

  /** Unlike IN, it takes NULL for equal to NULL, and never gives NULL. */
  private static Expression has(CallSite site) {
    Expression sought = site.expect(2, 2).value(1);
    Expression list = site.list(0);
    Expression nulls =
        new Expression.Call(
            "<",
            List.of(
                new Expression.Call(
                    "ListLength",
                    List.of(new Expression.Call("ListNotNull", List.of(list), list.type())),
                    Type.UINT64),
                new Expression.Call("ListLength", List.of(list), Type.UINT64)),
            Type.BOOL);
    Expression found =
        new Expression.Call(
            "IF",
            List.of(
                new Expression.Call("IS NULL", List.of(sought), Type.BOOL),
                nulls,
                Comparisons.membership(site, sought, list)),
            Type.BOOL);
    return new Expression.Call(
        "COALESCE", List.of(found, Expression.Constant.of(Type.BOOL, false)), Type.BOOL);
  }

  private static void defineSummaries(Library library) {
    for (String name : List.of("ListMin", "ListMax")) {
      library
          .function(name)
          .checks(site -> site.call(site.ordered(site.expect(1, 1).item(0)), site.list(0)))
          .binds(
              operands -> {
                ValueOrder order = new ValueOrder(operands.result());
                return operands.strict(
                    args ->
                        present(args)
                            .max(name.equals("ListMax") ? order : order.reversed())
                            .orElse(null));
              });
    }
    library
        .function("ListSum")
        .checks(
            site ->
                site.call(
                    DecimalArithmetic.sumType(site.expect(1, 1).item(0)),
                    site.such(0, list -> list.item(0).kind().isNumber(), "a List of numbers")))
        .binds(
            operands -> {
              Type type = operands.result();
              return operands.strict(
                  args -> present(args).reduce((a, b) -> add(a, b, type)).orElse(null));
            });
    library
        .function("ListAvg")
        .checks(
            site ->
                site.expect(1, 1).item(0).kind() == Kind.DECIMAL
                    ? site.call(site.item(0), site.list(0))
                    : site.call(Type.DOUBLE, site.as(0, Type.list(Type.DOUBLE))))
        .binds(
            operands ->
                operands.strict(
                    operands.result().kind() == Kind.DECIMAL
                        ? ListFunctions::decimalMean
                        : ListFunctions::realMean));
    library
        .function("ListAny")
        .takes(Type.list(Type.BOOL))
        .returns(Type.BOOL, args -> Arrays.stream(args.list(0)).anyMatch(Boolean.TRUE::equals));
    library
        .function("ListAll")
        .takes(Type.list(Type.BOOL))
        .returns(Type.BOOL, args -> Arrays.stream(args.list(0)).allMatch(Boolean.TRUE::equals));
  }

  private static @Nullable Object realMean(Values args) {
    OptionalDouble mean = present(args).mapToDouble(Double.class::cast).average();
    return mean.isPresent() ? mean.getAsDouble() : null;
  }

  private static @Nullable Object decimalMean(Values args) {
    return present(args)
        .map(BigDecimal.class::cast)
        .reduce(BigDecimal::add)
        .map(sum -> DecimalArithmetic.mean(sum, present(args).count()))
        .orElse(null);
  }

  private static Object add(Object left, Object right, Type type) {
    if (left instanceof BigDecimal decimal) {
      return DecimalArithmetic.fitted(decimal.add((BigDecimal) right), type);
    }
    Kind kind = type.kind();
    return left instanceof Long bits
        ? (Object) kind.wrap(bits + (Long) right)
        : (Object) Scalars.narrow((Double) left + (Double) right, kind);
  }

  private static void defineLambdas(Library library) {
    library
        .function("ListMap")
        .checks(site -> map(site.expect(2, 2)))
        .binds(ListFunctions::bindMap);
    library.function("ListFlatMap").expands(site -> flatten(map(site.expect(2, 2))));
    library
        .function("ListExtract")
        .expands(
            site -> {
              Expression item = new Expression.Parameter(0, site.expect(2, 2).item(0));
              Expression member =
                  Containers.member(item, site.constantText(1), site.argument(1).position());
              return map(site.list(0), new Expression.Lambda(List.of(0), member));
            });
    library
        .function("ListFilter")
        .checks(ListTraversals::checkTest)
        .binds(
            operands -> {
              Operands.Closure test = operands.lambda(1);
              return operands.onFirst(
                  args ->
                      Arrays.stream(args.list(0))
                          .filter(item -> Boolean.TRUE.equals(call(test, args, item)))
                          .toArray());
            });
  }

  private static @Nullable Object call(
      Operands.Closure lambda, Values args, @Nullable Object item) {
    return lambda.call(args.row, new Object[] {item});
  }

  private static Expression map(CallSite site) {
    return map(site.list(0), site.lambda(1, site.item(0)));
  }

  private static Expression map(Expression list, Expression.Lambda lambda) {
    return new Expression.Call("ListMap", List.of(list, lambda), Type.list(lambda.type()));
  }

  private static Evaluator bindMap(Operands operands) {
    Operands.Closure lambda = operands.lambda(1);
    return operands.onFirst(
        args -> Arrays.stream(args.list(0)).map(item -> call(lambda, args, item)).toArray());
  }

  private static Expression flatten(Expression list) {
    Type item = list.type().item(0);
    return item.kind() == Kind.LIST
        ? new Expression.Call("ListFlatten", List.of(list), item)
        : new Expression.Call("ListNotNull", List.of(list), list.type());
  }

  private static void defineBuilders(Library library) {
    library
        .function("ListFlatten")
        .checks(site -> flatten(site.expect(1, 1).list(0)))
        .binds(operands -> operands.strict(args -> concatenated(present(args).toList())));
    library
        .function("ListExtend", "ListExtendStrict")
        .checks(
            site -> {
              Coercions.Unified lists =
                  site.unify(
                      IntStream.range(0, site.expect(1, Definition.MANY).count())
                          .mapToObj(site::list)
                          .toList());
              return site.call(lists.type(), lists.values());
            })
        .binds(operands -> operands.strict(args -> concatenated(Arrays.asList(args.items))));
    library.function("ListCollect").expands(site -> site.expect(1, 1).list(0));
    library
        .function("ListReplicate")
        .checks(
            site ->
                site.call(
                    Type.list(site.expect(2, 2).typeOf(0)), site.as(1, Type.INT64), site.value(0)))
        .binds(
            operands ->
                operands.strictIn(
                    1,
                    args ->
                        Collections.nCopies(
                                Values.listLength(Math.max(0, args.integer(0))), args.items[1])
                            .toArray()));
    zip(library.function("ListZip"), Math::min);
    zip(library.function("ListZipAll"), Math::max);
    library
        .function("ListCreate")
        .expands(
            site ->
                new Expression.Call(
                    "AsList", List.of(), Type.list(site.expect(1, 1).argument(0).type().erased())));
  }

  private static Object[] concatenated(List<Object> lists) {
    Values.listLength(lists.stream().mapToLong(list -> ((Object[]) list).length).sum());
    return lists.stream().flatMap(list -> Arrays.stream((Object[]) list)).toArray();
  }

  /** {@code longer} chooses between the lengths of two lists. */
  private static void zip(Definition function, IntBinaryOperator longer) {
    function
        .checks(
            site -> {
              List<Expression> lists =
                  IntStream.range(0, site.expect(1, Definition.MANY).count())
                      .mapToObj(site::list)
                      .toList();
              return site.call(
                  Type.list(Type.tuple(lists.stream().map(list -> list.type().item(0)).toList())),
                  lists);
            })
        .binds(
            operands ->
                operands.strict(
                    args -> {
                      List<Object[]> lists =
                          IntStream.range(0, args.items.length).mapToObj(args::list).toList();
                      int length =
                          lists.stream().mapToInt(list -> list.length).reduce(longer).orElse(0);
                      RowBudget.require(ValueCodec.weight(null) * length * lists.size());
                      return IntStream.range(0, length)
                          .mapToObj(
                              i ->
                                  lists.stream()
                                      .map(list -> i < list.length ? list[i] : null)
                                      .toArray())
                          .toArray();
                    }));
  }

  /** The first items in an order. They are always sorted. */
  private static void top(Definition function, String sort) {
    function.expands(
        site -> {
          Expression sorted = sorted(site.expect(2, 3), sort, 2);
          return new Expression.Call(
              "ListTake", List.of(sorted, site.as(1, Type.INT64)), sorted.type());
        });
  }

  /** The argument {@code keyIndex}, if there is one, is a lambda that gives an item's key. */
  private static Expression sorted(CallSite site, String sort, int keyIndex) {
    Type item = site.item(0);
    Expression.Lambda key =
        site.count() > keyIndex
            ? site.lambda(keyIndex, item)
            : new Expression.Lambda(List.of(0), new Expression.Parameter(0, item));
    site.ordered(key.type());
    return new Expression.Call(sort, List.of(site.list(0), key), site.list(0).type());
  }

  private static void sort(Definition function, boolean descending) {
    function
        .checks(site -> sorted(site.expect(1, 2), descending ? "ListSortDesc" : "ListSort", 1))
        .binds(
            operands -> {
              Operands.Closure key = operands.lambda(1);
              ValueOrder order = new ValueOrder(operands.type(1));
              Comparator<Object[]> byKey = Comparator.comparing(pair -> pair[0], order);
              return operands.onFirst(
                  args ->
                      Arrays.stream(args.list(0))
                          .map(item -> new Object[] {call(key, args, item), item})
                          .sorted(descending ? byKey.reversed() : byKey)
                          .map(pair -> pair[1])
                          .toArray());
            });
  }
}
