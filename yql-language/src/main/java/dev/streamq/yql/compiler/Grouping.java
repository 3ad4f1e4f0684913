package dev.streamq.yql.compiler;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.operator.Containers;
import dev.streamq.yql.function.operator.DecimalArithmetic;
import dev.streamq.yql.plan.Aggregate;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.StoredJson;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Type;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The keys and aggregates of one SELECT with a window. Its columns are first lowered in terms of
 * the input rows, with negative column indexes as placeholders for the aggregates and the window's
 * bounds. {@link #overWindow} then rewrites them in terms of the window's output rows.
 */
final class Grouping {
  private static final int START = -1;
  private static final int END = -2;
  private static final int FIRST_AGGREGATE = -3;

  private static final Map<String, Aggregate.Method> METHODS = methods();

  private record Use(String name, SourcePosition position) {}

  private final Budget budget;
  private final List<Expression> keys;
  private final Map<Aggregate, Integer> standIns = new HashMap<>();
  private final IdentityHashMap<Expression, Use> uses = new IdentityHashMap<>();
  private final Map<Integer, Integer> places = new HashMap<>();

  /** Keys and aggregates are sorted, so that their order in the text does not shape the state. */
  Grouping(List<Expression> keys, Budget budget) {
    this.budget = budget;
    this.keys = sorted(new HashSet<>(keys));
  }

  private static <T> List<T> sorted(Collection<T> items) {
    Map<String, T> byText = new TreeMap<>();
    items.forEach(item -> byText.put(StoredJson.write(requireNonNull(item)), item));
    return List.copyOf(byText.values());
  }

  private static Map<String, Aggregate.Method> methods() {
    Map<String, Aggregate.Method> methods = new HashMap<>();
    Stream.of(Aggregate.Method.values()).forEach(method -> methods.put(key(method.name()), method));
    Map.of(
            Aggregate.Method.AGGREGATE_LIST,
            "AGGLIST AGGLISTDISTINCT AGGREGATELISTDISTINCT",
            Aggregate.Method.VARIANCE,
            "VARIANCESAMPLE VARSAMP",
            Aggregate.Method.VARIANCE_POPULATION,
            "VARPOP POPULATIONVARIANCE",
            Aggregate.Method.STDDEV,
            "STDDEVSAMPLE STDDEVSAMP",
            Aggregate.Method.STDDEV_POPULATION,
            "STDDEVPOP POPULATIONSTDDEV",
            Aggregate.Method.SUM,
            "SUMIF",
            Aggregate.Method.AVG,
            "AVGIF",
            Aggregate.Method.MIN,
            "BOOLAND",
            Aggregate.Method.MAX,
            "BOOLOR")
        .forEach(
            (method, names) ->
                Stream.of(names.split(" ", -1)).forEach(name -> methods.put(name, method)));
    return methods;
  }

  private static String key(String function) {
    return function.toUpperCase(Locale.ROOT).replace("_", "");
  }

  static boolean handles(String function) {
    return METHODS.containsKey(key(function))
        || Set.of("HOPSTART", "HOPEND").contains(key(function));
  }

  List<Expression> keys() {
    return keys;
  }

  void noteUse(Relation.Field field, SourcePosition position) {
    uses.put(field.value(), new Use(field.name(), position));
  }

  Expression call(String function, boolean distinct, CallSite site) {
    String name = key(function);
    Aggregate.Method method = METHODS.get(name);
    if (method == null) {
      site.expect(0, 0);
      return new Expression.Column(name.equals("HOPSTART") ? START : END, Type.TIMESTAMP);
    }
    Expression input = budget.store(input(name, method, site), site.position());
    if (!isOverRow(input, Set.of())) {
      throw site.refuse(
          "The argument of "
              + function
              + " cannot hold another aggregate, or a parameter of a lambda around it.");
    }
    boolean unique = distinct || name.endsWith("DISTINCT");
    if (unique && !input.type().isOrdered()) {
      throw site.refuse(
          "DISTINCT cannot compare values of type " + input.type() + ". CAST them to String.");
    }
    long limit =
        method == Aggregate.Method.AGGREGATE_LIST && site.count() == 2
            ? (Long) site.constant(1, Type.INT64)
            : 0;
    Aggregate aggregate =
        new Aggregate(method, input, unique, Math.max(0, limit), result(method, input.type()));
    standIns.putIfAbsent(aggregate, FIRST_AGGREGATE - standIns.size());
    return new Expression.Column(requireNonNull(standIns.get(aggregate)), aggregate.type());
  }

  private static boolean isOverRow(Expression input, Set<Integer> bound) {
    if (input instanceof Expression.Lambda lambda) {
      return isOverRow(
          lambda.body(),
          Stream.concat(bound.stream(), lambda.parameters().stream()).collect(toSet()));
    }
    if (input instanceof Expression.Parameter parameter) {
      return bound.contains(parameter.id());
    }
    return input instanceof Expression.Column column
        ? column.index() >= 0
        : input.children().stream().allMatch(child -> isOverRow(child, bound));
  }

  private static Expression input(String name, Aggregate.Method method, CallSite site) {
    if (name.equals("SUMIF") || name.equals("AVGIF")) {
      Expression value = site.expect(2, 2).such(0, type -> type.kind().isNumber(), "a number");
      return new Expression.Call("IF", List.of(site.as(1, Type.BOOL), value), value.type());
    }
    return name.startsWith("BOOL") ? site.expect(1, 1).as(0, Type.BOOL) : input(method, site);
  }

  private static Expression input(Aggregate.Method method, CallSite site) {
    String comparable = "a value that can be compared";
    return switch (method) {
      case COUNT ->
          site.expect(0, 1).count() == 0 ? Expression.Constant.of(Type.BOOL, true) : site.value(0);
      case COUNT_IF -> site.expect(1, 1).as(0, Type.BOOL);
      case SUM, AVG ->
          site.expect(1, 1)
              .such(0, type -> type.kind().isNumber() || type.kind().isInterval(), "a number");
      case MIN, MAX -> site.expect(1, 1).such(0, Type::isOrdered, comparable);
      case SOME -> site.expect(1, 1).value(0);
      case MIN_BY, MAX_BY ->
          Containers.tuple(
              List.of(site.expect(2, 2).value(0), site.such(1, Type::isOrdered, comparable)));
      case AGGREGATE_LIST -> site.expect(1, 2).value(0);
      case VARIANCE, VARIANCE_POPULATION, STDDEV, STDDEV_POPULATION ->
          site.expect(1, 1).such(0, type -> type.kind().isNumber(), "a number");
    };
  }

  private static Type result(Aggregate.Method method, Type input) {
    Type wide = input.kind().isUnsigned() ? Type.UINT64 : Type.INT64;
    return switch (method) {
      case COUNT, COUNT_IF -> Type.UINT64;
      case SUM -> input.kind().isInteger() ? wide : DecimalArithmetic.sumType(input);
      case AVG -> input.kind().isInterval() || input.kind() == Kind.DECIMAL ? input : Type.DOUBLE;
      case MIN, MAX, SOME -> input;
      case MIN_BY, MAX_BY -> input.item(0);
      case AGGREGATE_LIST -> Type.list(input);
      case VARIANCE, VARIANCE_POPULATION, STDDEV, STDDEV_POPULATION -> Type.DOUBLE;
    };
  }

  /** Call it once, when everything has been lowered. */
  List<Aggregate> finish() {
    List<Aggregate> aggregates = sorted(standIns.keySet());
    places.put(START, keys.size());
    places.put(END, keys.size() + 1);
    aggregates.forEach(
        aggregate -> places.put(standIns.get(aggregate), keys.size() + places.size()));
    return aggregates;
  }

  /** The expression over the window's rows. */
  Expression overWindow(Expression expression) {
    return expression.rewrite(
        part -> {
          if (part instanceof Expression.Column column && column.index() < 0) {
            return Optional.of(
                new Expression.Column(requireNonNull(places.get(column.index())), part.type()));
          }
          if (keys.contains(part)) {
            return Optional.of(new Expression.Column(keys.indexOf(part), part.type()));
          }
          Use use = uses.get(part);
          if (use != null) {
            throw StreamQException.invalid(
                use.position(),
                "The column "
                    + Quoting.name(use.name())
                    + " has many values in a window. Add it to GROUP BY, or use an aggregate such as SOME.");
          }
          return Optional.empty();
        });
  }
}
