package dev.streamq.yql.function.library;

import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Coercions;
import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Values;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** {@code ListFromRange}, of numbers or times. */
public final class ListRanges {
  private ListRanges() {}

  public static void define(Library library) {
    Definition function =
        library.function("ListFromRange").takes(Type.INT64, Type.INT64).option("Step", Type.INT64);
    function
        .checks(site -> unlessStepIsNull(site, check(site, function)))
        .binds(
            operands ->
                operands.strictIn(2, args -> range(args, operands.result().item(0).kind())));
  }

  /** In a plan, a step that is NULL is one that was left out. */
  private static Expression unlessStepIsNull(CallSite site, Expression range) {
    if (site.count() < 3
        || (site.value(2) instanceof Expression.Constant step && step.text() != null)) {
      return range;
    }
    Expression isNull = new Expression.Call("IS NULL", List.of(site.value(2)), Type.BOOL);
    return new Expression.Call(
        "IF", List.of(isNull, new Expression.Constant(range.type(), null), range), range.type());
  }

  private static Expression check(CallSite site, Definition ofIntegers) {
    site.requireCount(site.count(), 2, 3);
    if (site.kind(0).isInstant() || site.kind(0).isInterval()) {
      Coercions.Unified ends = site.unify(site.values().subList(0, 2));
      Expression step =
          site.count() == 3
              ? site.such(2, type -> type.kind().isInterval(), "an Interval")
              : Expression.Constant.of(Type.INTERVAL, ends.type().kind().unit());
      return site.call(Type.list(ends.type()), ends.values().get(0), ends.values().get(1), step);
    }
    if (site.values().stream().anyMatch(value -> value.type().kind().isFloating())) {
      return site.call(
          Type.list(Type.DOUBLE),
          IntStream.range(0, site.count()).mapToObj(i -> site.as(i, Type.DOUBLE)).toList());
    }
    if (site.values().stream().anyMatch(value -> value.type().scale() > 0)) {
      Coercions.Unified all = site.unify(site.values());
      return site.call(Type.list(all.type()), all.values());
    }
    return site.call(Type.list(Type.INT64), ofIntegers.arguments(site));
  }

  private static Object[] range(Values args, Kind kind) {
    if (kind == Kind.DECIMAL) {
      BigDecimal first = (BigDecimal) args.get(0);
      BigDecimal step = args.has(2) ? (BigDecimal) args.get(2) : BigDecimal.ONE;
      return numbers(steps(first, (BigDecimal) args.get(1), step))
          .mapToObj(i -> first.add(step.multiply(BigDecimal.valueOf(i))))
          .toArray();
    }
    if (kind == Kind.DOUBLE) {
      double step = args.has(2) ? args.real(2) : 1;
      double count =
          step == 0 || !Double.isFinite(args.real(0)) || !Double.isFinite(args.real(1))
              ? 0
              : Math.ceil((args.real(1) - args.real(0)) / step);
      return numbers(count).mapToObj(i -> args.real(0) + i * step).toArray();
    }
    // A step counts only in whole units, such as the days of a Date.
    long step = args.has(2) ? args.integer(2) / kind.unit() * kind.unit() : 1;
    double count =
        steps(
            BigDecimal.valueOf(args.integer(0)),
            BigDecimal.valueOf(args.integer(1)),
            BigDecimal.valueOf(step));
    return numbers(count).mapToObj(i -> args.integer(0) + i * step).toArray();
  }

  private static double steps(BigDecimal from, BigDecimal to, BigDecimal step) {
    return step.signum() == 0
        ? 0
        : to.subtract(from).divide(step, 0, RoundingMode.CEILING).doubleValue();
  }

  private static LongStream numbers(double count) {
    return LongStream.range(0, Values.listLength((long) Math.max(0, count)));
  }
}
