package dev.streamq.yql.compiler;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.plan.Aggregate;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.StoredJson;
import dev.streamq.yql.value.Type;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The keys and aggregates of one SELECT. Its columns are first lowered in terms of the input rows,
 * with negative column indexes as placeholders for the aggregates and the window's bounds. {@link
 * #overWindow} then rewrites them in terms of the window's output rows.
 */
final class Grouping {
  private static final int START = -1;
  private static final int END = -2;
  private static final int FIRST_AGGREGATE = -3;

  private record Use(String name, SourcePosition position) {}

  private final Budget budget;
  private final boolean hasWindow;
  private final List<Expression> keys;
  private final Map<Aggregate, Integer> standIns = new HashMap<>();
  private final IdentityHashMap<Expression, Use> uses = new IdentityHashMap<>();
  private final Map<Integer, Integer> places = new HashMap<>();

  /** Keys and aggregates are sorted, so that their order in the text does not shape the state. */
  Grouping(List<Expression> keys, boolean hasWindow, Budget budget) {
    this.hasWindow = hasWindow;
    this.budget = budget;
    this.keys = sorted(new HashSet<>(keys));
  }

  private static <T> List<T> sorted(Collection<T> items) {
    Map<String, T> byText = new TreeMap<>();
    items.forEach(item -> byText.put(StoredJson.write(requireNonNull(item)), item));
    return List.copyOf(byText.values());
  }

  static boolean handles(String function) {
    return AggregateCalls.has(function)
        || Set.of("HOPSTART", "HOPEND").contains(AggregateCalls.key(function));
  }

  List<Expression> keys() {
    return keys;
  }

  void noteUse(Relation.Field field, SourcePosition position) {
    uses.put(field.value(), new Use(field.name(), position));
  }

  Expression call(String function, boolean distinct, CallSite site) {
    if (!AggregateCalls.has(function)) {
      if (!hasWindow) {
        throw site.refuse(
            function + " needs a window. Write GROUP BY HOP(time, hop, length, delay).");
      }
      site.expect(0, 0);
      return new Expression.Column(
          AggregateCalls.key(function).equals("HOPSTART") ? START : END, Type.TIMESTAMP);
    }
    Aggregate aggregate = AggregateCalls.of(function, distinct, site);
    if (!isOverRow(budget.store(aggregate.input(), site.position()), Set.of())) {
      throw site.refuse(
          "The argument of "
              + function
              + " cannot hold another aggregate, or a parameter of a lambda around it.");
    }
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

  /** Call it once, when everything has been lowered. */
  List<Aggregate> finish() {
    List<Aggregate> aggregates = sorted(standIns.keySet());
    if (hasWindow) {
      places.put(START, keys.size());
      places.put(END, keys.size() + 1);
    }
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
                    + (hasWindow
                        ? " has many values in a window. Add it to GROUP BY, or use"
                        : " has many values. Use")
                    + " an aggregate such as SOME.");
          }
          return Optional.empty();
        });
  }
}
