package dev.streamq.yql.compiler;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Expr;
import dev.streamq.yql.ast.Parameters;
import dev.streamq.yql.plan.Expression;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/**
 * Rewrites {@code ListAggregate} and {@code DictAggregate} into the functions on lists that do the
 * same.
 */
final class ListAggregates {
  static final List<String> NAMES =
      List.of(
          "ListAggregate",
          "DictAggregate",
          "AggregationFactory",
          "AggregateTransformInput",
          "AggregateTransformOutput",
          "AggregateFlatten");

  /** For each aggregate, the functions to apply, from the inside out. */
  private static final Map<String, List<String>> FUNCTIONS =
      Map.of(
          "SUM", List.of("ListSum"),
          "AVG", List.of("ListAvg"),
          "MIN", List.of("ListMin"),
          "MAX", List.of("ListMax"),
          "COUNT", List.of("ListNotNull", "ListLength"),
          "SOME", List.of("ListNotNull", "ListHead"),
          "AGGREGATELIST", List.of("ListNotNull"),
          "AGGLIST", List.of("ListNotNull"),
          "AGGREGATELISTDISTINCT", List.of("ListNotNull", "ListUniq"),
          "AGGLISTDISTINCT", List.of("ListNotNull", "ListUniq"));

  /** No name can be written like these. */
  private static final String LIST = "the list";

  private static final String PAIR = "the pair";

  private ListAggregates() {}

  static boolean handles(Expr.Call call) {
    return (call.calls("ListAggregate") || call.calls("DictAggregate"))
        && call.arguments().size() == 2;
  }

  static Expression lower(Expr.Call call, Scope scope, Compilation compilation) {
    Expressions expressions = compilation.expressions();
    if (call.calls("DictAggregate")) {
      return expressions.lower(overDict(call), scope);
    }
    Expr factory = call.argument(1);
    Expr.Variable list = new Expr.Variable(LIST, call.argument(0).position());
    Definitions.Meaning items = new Definitions.Known(expressions.lower(call.argument(0), scope));
    Definitions.Deferred meant = scope.definitions().resolve(factory, compilation.budget());
    Scope within = scope.with(meant.visible().with(LIST, items));
    if (!(meant.value() instanceof Expr.Call made) || made.arguments().isEmpty()) {
      throw noFactory(factory);
    }
    return expressions.lower(applied(made, list, within, expressions), within);
  }

  private static Expr applied(Expr.Call factory, Expr list, Scope scope, Expressions expressions) {
    SourcePosition position = factory.position();
    UnaryOperator<Expr> inner =
        items -> Expr.Call.of("ListAggregate", List.of(items, factory.argument(0)), position);
    int count = factory.arguments().size();
    if (factory.calls("AggregateTransformInput") && count == 2) {
      return inner.apply(Expr.Call.of("ListMap", List.of(list, factory.argument(1)), position));
    }
    if (factory.calls("AggregateTransformOutput") && count == 2) {
      return new Expr.Call(
          factory.argument(1), List.of(new Expr.Named(inner.apply(list), null)), false, position);
    }
    if (factory.calls("AggregateFlatten") && count == 1) {
      return inner.apply(Expr.Call.of("ListFlatten", List.of(list), position));
    }
    List<String> functions =
        factory.calls("AggregationFactory") && count == 1
            ? FUNCTIONS.get(
                AggregateCalls.key(
                    expressions.constantText(
                        factory.argument(0), scope.definitions(), "AggregationFactory")))
            : null;
    if (functions == null) {
      throw noFactory(factory);
    }
    Expr result = list;
    for (String function : functions) {
      result = Expr.Call.of(function, List.of(result), position);
    }
    return result;
  }

  /** A key whose list is empty is left out. */
  private static Expr overDict(Expr.Call call) {
    SourcePosition position = call.position();
    BiFunction<String, List<Expr>, Expr> of =
        (function, arguments) -> Expr.Call.of(function, arguments, position);
    UnaryOperator<Expr> lambda =
        result -> new Expr.Lambda(new Parameters(List.of(PAIR), 1), List.of(), result, position);
    Expr pair = new Expr.Variable(PAIR, position);
    Expr values = new Expr.Member(pair, "1", position);
    Expr filled =
        of.apply(
            "ListFilter",
            List.of(
                of.apply("DictItems", List.of(call.argument(0))),
                lambda.apply(of.apply("ListHasItems", List.of(values)))));
    Expr total =
        of.apply(
            "AsTuple",
            List.of(
                new Expr.Member(pair, "0", position),
                of.apply("ListAggregate", List.of(values, call.argument(1)))));
    return of.apply("ToDict", List.of(of.apply("ListMap", List.of(filled, lambda.apply(total)))));
  }

  private static StreamQException noFactory(Expr factory) {
    return StreamQException.invalid(
        factory.position(),
        "AggregationFactory(\"SUM\") is needed here, or the same of AVG, MIN, MAX, COUNT, SOME, AGG_LIST or AGG_LIST_DISTINCT. For any other aggregate, use ListFold.");
  }
}
