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
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.TreeSet;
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
    library
        .function("ListHas")
        .expands(site -> Comparisons.membership(site, site.expect(2, 2).value(1), site.list(0)));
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
        .checks(
            site -> {
              Expression.Lambda test = site.expect(2, 2).lambda(1, site.item(0));
              if (Coercions.implicit(test.body(), Type.BOOL).isEmpty()) {
                throw site.refuse(
                    1, "The lambda of ListFilter must give Bool, not " + test.type() + ".");
              }
              return site.call(site.list(0).type(), site.list(0), test);
            })
        .binds(
            operands -> {
              Operands.Closure test = operands.lambda(1);
              return operands.onFirst(
                  args ->
                      Arrays.stream(args.list(0))
                          .filter(item -> Boolean.TRUE.equals(call(test, args, item)))
                          .toArray());
            });
    library.function("ListFold").checks(ListFunctions::checkFold).binds(ListFunctions::bindFold);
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

  private static Expression checkFold(CallSite site) {
    Type state = site.expect(3, 3).typeOf(1);
    Expression.Lambda step = site.lambda(2, site.item(0), state);
    Type wider = Coercions.common(state, step.type());
    if (wider != null && wider.contains(Kind.DECIMAL) && !wider.equals(state)) {
      // Arithmetic gives a Decimal more digits than the start has.
      state = wider;
      step = site.lambda(2, site.item(0), state);
    }
    if (!step.type().equals(state)) {
      throw site.refuse(
          1,
          "ListFold starts with "
              + state
              + " and its lambda gives "
              + step.type()
              + ". CAST the start.");
    }
    return site.call(state, site.list(0), Coercions.widen(site.value(1), state), step);
  }

  private static Evaluator bindFold(Operands operands) {
    Operands.Closure step = operands.lambda(2);
    RowBudget budget = operands.compiler().budget();
    return operands.onFirst(
        args -> {
          Object state = operands.get(1).eval(args.row);
          long before = budget.heldFor(args.row);
          for (Object item : args.list(0)) {
            state = step.call(args.row, item, state);
            budget.hold(before, null);
          }
          return state;
        });
  }

  private static void defineBuilders(Library library) {
    library
        .function("ListFlatten")
        .checks(site -> flatten(site.expect(1, 1).list(0)))
        .binds(
            operands ->
                operands.strict(
                    args -> {
                      Values.listLength(
                          present(args).mapToLong(list -> ((Object[]) list).length).sum());
                      return present(args)
                          .flatMap(list -> Arrays.stream((Object[]) list))
                          .toArray();
                    }));
    library
        .function("ListExtend")
        .expands(
            site -> {
              site.expect(1, Definition.MANY);
              return flatten(
                  Containers.list(
                      site, IntStream.range(0, site.count()).mapToObj(site::list).toList()));
            });
    library
        .function("ListZip")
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
        .binds(operands -> operands.strict(ListFunctions::zip));
    library
        .function("ListCreate")
        .expands(
            site ->
                new Expression.Call(
                    "AsList", List.of(), Type.list(site.expect(1, 1).argument(0).type().erased())));
    library
        .function("ListFromRange")
        .takes(Type.INT64, Type.INT64)
        .option("Step", Type.INT64)
        .returns(Type.list(Type.INT64), ListFunctions::range);
  }

  private static Object[] zip(Values args) {
    List<Object[]> lists = IntStream.range(0, args.items.length).mapToObj(args::list).toList();
    int length = lists.stream().mapToInt(list -> list.length).min().orElse(0);
    RowBudget.require(ValueCodec.weight(null) * length * lists.size());
    return IntStream.range(0, length)
        .mapToObj(i -> lists.stream().map(list -> list[i]).toArray())
        .toArray();
  }

  private static Object[] range(Values args) {
    long step = args.has(2) ? args.integer(2) : 1;
    double count =
        step == 0
            ? 0
            : BigDecimal.valueOf(args.integer(1))
                .subtract(BigDecimal.valueOf(args.integer(0)))
                .divide(BigDecimal.valueOf(step), RoundingMode.CEILING)
                .doubleValue();
    return LongStream.range(0, Values.listLength((long) Math.max(0, count)))
        .mapToObj(i -> args.integer(0) + i * step)
        .toArray();
  }

  private static void sort(Definition function, boolean descending) {
    function
        .checks(
            site -> {
              Type item = site.expect(1, 2).item(0);
              Expression.Lambda key =
                  site.count() == 2
                      ? site.lambda(1, item)
                      : new Expression.Lambda(List.of(0), new Expression.Parameter(0, item));
              site.ordered(key.type());
              return site.call(site.list(0).type(), site.list(0), key);
            })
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
