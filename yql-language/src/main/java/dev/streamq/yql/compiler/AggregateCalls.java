package dev.streamq.yql.compiler;

import static java.util.Objects.requireNonNull;

import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.operator.Containers;
import dev.streamq.yql.function.operator.DecimalArithmetic;
import dev.streamq.yql.plan.Aggregate;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Type;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The names, arguments and result types of the aggregate functions. */
final class AggregateCalls {
  private static final int MAX_ITEMS = 100_000;
  private static final String COMPARABLE = "a value that can be compared";
  private static final Map<String, Aggregate.Method> METHODS = methods();

  private AggregateCalls() {}

  private static Map<String, Aggregate.Method> methods() {
    Map<String, Aggregate.Method> methods = new HashMap<>();
    Stream.of(Aggregate.Method.values()).forEach(method -> methods.put(key(method.name()), method));
    Map.of(
            Aggregate.Method.AGGREGATE_LIST, "AGGLIST AGGLISTDISTINCT AGGREGATELISTDISTINCT",
            Aggregate.Method.VARIANCE, "VARIANCESAMPLE SAMPLEVARIANCE VARSAMP",
            Aggregate.Method.VARIANCE_POPULATION, "VARPOP POPULATIONVARIANCE",
            Aggregate.Method.STDDEV, "STDDEVSAMPLE SAMPLESTDDEV STDDEVSAMP",
            Aggregate.Method.STDDEV_POPULATION, "STDDEVPOP POPULATIONSTDDEV",
            Aggregate.Method.SUM, "SUMIF",
            Aggregate.Method.AVG, "AVGIF",
            Aggregate.Method.CORRELATION, "CORR",
            Aggregate.Method.COVARIANCE, "COVAR COVARSAMP COVARIANCESAMPLE SAMPLECOVARIANCE",
            Aggregate.Method.COVARIANCE_POPULATION, "COVARPOP POPULATIONCOVARIANCE")
        .forEach(
            (method, names) ->
                Stream.of(names.split(" ", -1)).forEach(name -> methods.put(name, method)));
    methods.put("MEDIAN", Aggregate.Method.PERCENTILE);
    methods.put("HYPERLOGLOG", Aggregate.Method.HLL);
    methods.put("COUNTDISTINCTESTIMATE", Aggregate.Method.HLL);
    methods.put("MODE", Aggregate.Method.TOPFREQ);
    return methods;
  }

  /** A function's name as it is compared. */
  static String key(String function) {
    return function.toUpperCase(Locale.ROOT).replace("_", "");
  }

  static boolean has(String function) {
    return METHODS.containsKey(key(function));
  }

  static Aggregate of(String function, boolean distinct, CallSite site) {
    String name = key(function);
    Aggregate.Method method = requireNonNull(METHODS.get(name));
    Expression input =
        name.equals("SUMIF") || name.equals("AVGIF") ? conditional(site) : input(method, site);
    boolean unique = distinct || name.endsWith("DISTINCT");
    if (unique && !input.type().isOrdered()) {
      throw site.refuse(
          "DISTINCT cannot compare values of type " + input.type() + ". CAST them to String.");
    }
    long limit = limit(method, site);
    Expression setting = setting(name, method, site, limit);
    return new Aggregate(
        method, input, unique, limit, result(method, input.type(), limit, setting), setting);
  }

  private static @Nullable Expression setting(
      String name, Aggregate.Method method, CallSite site, long limit) {
    return switch (method) {
      case PERCENTILE -> name.equals("MEDIAN") ? median(site) : fractions(site.expect(2, 2));
      case HLL ->
          Expression.Constant.of(Type.INT64, site.count() == 2 ? within(site, 1, 4, 18) : 14);
      case TOPFREQ ->
          Expression.Constant.of(
              Type.INT64, Math.max(limit, site.count() == 3 ? within(site, 2, 1, MAX_ITEMS) : 100));
      default -> null;
    };
  }

  private static Expression median(CallSite site) {
    site.expect(1, 1);
    return Expression.Constant.of(Type.DOUBLE, 0.5);
  }

  /** One fraction, or a List, Tuple or Struct of them. */
  private static Expression fractions(CallSite site) {
    Type shape = percentiles(site.typeOf(1), Type.DOUBLE);
    Object given = site.constant(1, shape);
    if (!Stream.of(given instanceof Object[] several ? several : new Object[] {given})
        .allMatch(item -> item instanceof Double fraction && fraction >= 0 && fraction <= 1)) {
      throw site.refuse(1, "A percentile is given as a fraction from 0 to 1, such as 0.99.");
    }
    return site.as(1, shape);
  }

  /** The type that has a percentile of such values in the place of each fraction. */
  private static Type percentiles(Type fractions, Type input) {
    Type one = input.kind().isInterval() ? input : Type.DOUBLE;
    List<Type> items = Collections.nCopies(fractions.items().size(), one);
    return switch (fractions.kind()) {
      case LIST -> Type.list(one);
      case TUPLE -> Type.tuple(items);
      case STRUCT -> Type.struct(fractions.names(), items);
      default -> one;
    };
  }

  private static Expression conditional(CallSite site) {
    Expression value = number(site.expect(2, 2), 0);
    return new Expression.Call("IF", List.of(site.as(1, Type.BOOL), value), value.type());
  }

  private static Expression number(CallSite site, int index) {
    return site.such(index, type -> type.kind().isNumber(), "a number");
  }

  private static Expression keyed(CallSite site) {
    return Containers.tuple(List.of(site.value(0), site.such(1, Type::isOrdered, COMPARABLE)));
  }

  private static Expression input(Aggregate.Method method, CallSite site) {
    return switch (method) {
      case COUNT ->
          site.expect(0, 1).count() == 0 ? Expression.Constant.of(Type.BOOL, true) : site.value(0);
      case COUNT_IF -> site.expect(1, 1).as(0, Type.BOOL);
      case SUM, AVG, PERCENTILE ->
          site.expect(1, method == Aggregate.Method.PERCENTILE ? 2 : 1)
              .such(0, type -> type.kind().isNumber() || type.kind().isInterval(), "a number");
      case MIN, MAX -> site.expect(1, 1).such(0, Type::isOrdered, COMPARABLE);
      case TOP, BOTTOM -> site.expect(2, 2).such(0, Type::isOrdered, COMPARABLE);
      case HLL -> site.expect(1, 2).such(0, Type::isOrdered, COMPARABLE);
      case TOPFREQ -> site.expect(1, 3).such(0, Type::isOrdered, COMPARABLE);
      case SOME -> site.expect(1, 1).value(0);
      case MIN_BY, MAX_BY -> keyed(site.expect(2, 3));
      case TOP_BY, BOTTOM_BY -> keyed(site.expect(3, 3));
      case AGGREGATE_LIST -> site.expect(1, 2).value(0);
      case VARIANCE, VARIANCE_POPULATION, STDDEV, STDDEV_POPULATION -> number(site.expect(1, 1), 0);
      case CORRELATION, COVARIANCE, COVARIANCE_POPULATION ->
          Containers.tuple(List.of(number(site.expect(2, 2), 0), number(site, 1)));
      case BOOL_AND, BOOL_OR, BOOL_XOR ->
          Containers.tuple(List.of(site.expect(1, 1).as(0, Type.BOOL)));
      case BIT_AND, BIT_OR, BIT_XOR ->
          site.expect(1, 1)
              .such(
                  0,
                  type -> type.kind().isInteger() || type.kind() == Kind.BOOL,
                  "an integer or a Bool");
    };
  }

  private static long limit(Aggregate.Method method, CallSite site) {
    return switch (method) {
      case AGGREGATE_LIST ->
          site.count() == 2 ? Math.max(0, (Long) site.constant(1, Type.INT64)) : 0;
      case TOP, BOTTOM -> within(site, 1, 1, MAX_ITEMS);
      case TOPFREQ -> site.count() > 1 ? within(site, 1, 1, MAX_ITEMS) : 1;
      case TOP_BY, BOTTOM_BY, MIN_BY, MAX_BY ->
          site.count() == 3 ? within(site, 2, 1, MAX_ITEMS) : 0;
      default -> 0;
    };
  }

  private static long within(CallSite site, int index, int least, int most) {
    long number = (Long) site.constant(index, Type.INT64);
    if (number < least || number > most) {
      throw site.refuse(
          index, site.function() + " needs a number from " + least + " to " + most + " here.");
    }
    return number;
  }

  private static Type result(
      Aggregate.Method method, Type input, long limit, @Nullable Expression setting) {
    Type wide = input.kind().isUnsigned() ? Type.UINT64 : Type.INT64;
    return switch (method) {
      case COUNT, COUNT_IF, HLL -> Type.UINT64;
      case TOPFREQ ->
          Type.list(Type.struct(List.of("Frequency", "Value"), List.of(Type.UINT64, input)));
      case SUM -> input.kind().isInteger() ? wide : DecimalArithmetic.sumType(input);
      case AVG -> input.kind().isInterval() || input.kind() == Kind.DECIMAL ? input : Type.DOUBLE;
      case MIN, MAX, SOME, BIT_AND, BIT_OR, BIT_XOR -> input;
      case MIN_BY, MAX_BY, TOP_BY, BOTTOM_BY ->
          limit == 0 ? input.item(0) : Type.list(input.item(0));
      case AGGREGATE_LIST, TOP, BOTTOM -> Type.list(input);
      case VARIANCE,
          VARIANCE_POPULATION,
          STDDEV,
          STDDEV_POPULATION,
          CORRELATION,
          COVARIANCE,
          COVARIANCE_POPULATION ->
          Type.DOUBLE;
      case PERCENTILE -> percentiles(requireNonNull(setting).type(), input);
      case BOOL_AND, BOOL_OR, BOOL_XOR -> Type.BOOL;
    };
  }
}
