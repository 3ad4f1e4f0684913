package dev.streamq.yql.compiler;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Alternative;
import dev.streamq.yql.ast.Expr;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.ast.Selection;
import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Coercions;
import dev.streamq.yql.function.operator.Containers;
import dev.streamq.yql.plan.Aggregate;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lowers SELECT and UNION ALL. The result's columns are exactly those of its node. */
final class Selects {
  private final Compilation compilation;
  private final Definitions definitions;
  private final Expressions expressions;

  Selects(Compilation compilation, Definitions definitions) {
    this.compilation = compilation;
    this.definitions = definitions;
    this.expressions = compilation.expressions();
  }

  Relation lower(Selection rows) {
    if (rows instanceof Selection.Select select) {
      return select(select);
    }
    if (rows instanceof Selection.Union union) {
      return union(union);
    }
    if (rows instanceof Selection.Call call) {
      return call.calls("AS_TABLE")
          ? asTable(call)
          : compilation.blocks().select(call, definitions);
    }
    if (rows instanceof Selection.Limit limit) {
      Relation all = lower(limit.input());
      return new Relation(
          compilation.add(
              new Operation.Limit(limit.count()),
              List.of(all.node()),
              all.node().width,
              limit.position()),
          all.fields());
    }
    throw StreamQException.invalid(
        rows.position(),
        "ORDER BY is not supported here: only the end of a PREVIEW has all rows to sort. Remove it.");
  }

  /** A row for each Struct of a List. */
  private Relation asTable(Selection.Call call) {
    SourcePosition position = call.position();
    CallSite site =
        expressions.site(
            "AS_TABLE",
            call.arguments().stream().map(argument -> new Expr.Named(argument, null)).toList(),
            new Scope(definitions, List.of(), null),
            position);
    Type row = site.expect(1, 1).item(0);
    if (row.names().isEmpty()) {
      throw site.refuse(0, "AS_TABLE needs a List of Structs, as in [<|id: 1|>].");
    }
    Draft start = compilation.add(new Operation.OneRow(), List.of(), 0, position);
    Operation items = new Operation.Flatten(compilation.budget().store(site.list(0), position), 0);
    return project(
        compilation.add(items, List.of(start), 1, position),
        IntStream.range(0, row.names().size())
            .mapToObj(
                i ->
                    new Relation.Field(
                        null,
                        row.names().get(i),
                        Containers.member(new Expression.Column(0, row), i),
                        false))
            .toList(),
        position);
  }

  private Relation select(Selection.Select select) {
    Relation input = from(select);
    if (!select.groupBy().isEmpty()) {
      return grouped(select, input);
    }
    if (select.having() != null) {
      throw StreamQException.invalid(
          select.having().position(), "HAVING needs a GROUP BY. Use WHERE.");
    }
    Draft rows = filtered(input.node(), select, new Scope(definitions, input.fields(), null));
    // Rows that have an end can be aggregated without a window.
    Grouping all =
        rows.isStream() && !compilation.isPreview()
            ? null
            : new Grouping(List.of(), false, compilation.budget());
    Scope scope = new Scope(definitions, input.fields(), all);
    List<Relation.Field> columns = columns(select, scope, input.visible());
    List<Aggregate> aggregates = all == null ? List.of() : all.finish();
    if (all == null || aggregates.isEmpty()) {
      return project(rows, columns, select.position());
    }
    return project(
        compilation.add(
            new Operation.Total(aggregates), List.of(rows), aggregates.size(), select.position()),
        columns.stream().map(column -> column.withValue(all.overWindow(column.value()))).toList(),
        select.position());
  }

  private Relation from(Selection.Select select) {
    if (select.from() == null) {
      return new Relation(
          compilation.add(new Operation.OneRow(), List.of(), 0, select.position()), List.of());
    }
    Sources sources = new Sources(compilation, definitions, this);
    Joins.Side left = new Joins.Side(sources.lower(select.from()), select.from().any());
    for (Selection.Join join : select.joins()) {
      Joins.Side right = new Joins.Side(sources.lower(join.source()), join.source().any());
      left = new Joins.Side(new Joins(compilation, definitions, join).lower(left, right), false);
    }
    return left.rows();
  }

  private Draft filtered(Draft input, Selection.Select select, Scope scope) {
    Expr where = select.where();
    return where == null
        ? input
        : compilation.filter(input, expressions.condition(where, scope, "WHERE"), where.position());
  }

  private Relation grouped(Selection.Select select, Relation input) {
    Expr.Call call = window(select);
    List<Relation.Field> keys = new ArrayList<>();
    List<Relation.Field> fields = new ArrayList<>(input.fields());
    for (Expr.Named term : select.groupBy()) {
      if (!Windows.isWindow(term)) {
        Relation.Field key = key(term, new Scope(definitions, input.fields(), null), keys.size());
        keys.add(key);
        if (term.name() != null) {
          fields.replaceAll(field -> field.name().equals(key.name()) ? hidden(field) : field);
          fields.add(key);
        }
      }
    }
    Scope rows = new Scope(definitions, fields, null);
    Draft node = filtered(input.node(), select, rows);
    Operation.Window shape = Windows.of(call, node, rows, compilation);
    Grouping grouping = new Grouping(Relation.values(keys), true, compilation.budget());
    Scope scope = new Scope(definitions, fields, grouping);
    List<Relation.Field> columns = columns(select, scope, keys);
    Expr having = select.having();
    Expression condition = having == null ? null : expressions.condition(having, scope, "HAVING");
    List<Aggregate> aggregates = grouping.finish();
    Operation window = shape.with(grouping.keys(), aggregates);
    node =
        compilation.add(
            window, List.of(node), grouping.keys().size() + 2 + aggregates.size(), call.position());
    if (condition != null) {
      node = compilation.filter(node, grouping.overWindow(condition), select.position());
    }
    return project(
        node,
        columns.stream()
            .map(column -> column.withValue(grouping.overWindow(column.value())))
            .toList(),
        select.position());
  }

  static Relation.Field hidden(Relation.Field field) {
    return new Relation.Field(field.owner(), field.name(), field.value(), true);
  }

  private Expr.Call window(Selection.Select select) {
    List<Expr.Named> windows = select.groupBy().stream().filter(Windows::isWindow).toList();
    if (windows.size() == 1) {
      return (Expr.Call) windows.get(0).value();
    }
    if (windows.size() > 1) {
      throw StreamQException.invalid(
          windows.get(1).value().position(), "GROUP BY takes one window. Remove this one.");
    }
    for (Expr.Named term : select.groupBy()) {
      if (term.value() instanceof Expr.Call call
          && call.callee() instanceof Expr.Name name
          && Stream.of("SessionWindow", "TUMBLE").anyMatch(call::calls)) {
        throw UnknownFunctions.refuse(name);
      }
    }
    throw StreamQException.invalid(
        select.groupBy().get(0).value().position(),
        Alternative.RUNNING_TOTALS.refusal() + " Or add HOP(time, hop, length, delay).");
  }

  private Relation.Field key(Expr.Named term, Scope scope, int index) {
    SourcePosition position = term.value().position();
    Expression value = compilation.budget().store(expressions.lower(term.value(), scope), position);
    if (term.value() instanceof Expr.Literal || index >= Budget.MAX_COLUMNS) {
      throw StreamQException.invalid(
          position,
          "GROUP BY takes up to "
              + Budget.MAX_COLUMNS
              + " columns or expressions, and no positions such as GROUP BY 1. Name the column.");
    }
    if (!value.type().isOrdered()) {
      throw StreamQException.invalid(
          position, "Cannot group by a value of type " + value.type() + ". CAST it to String.");
    }
    return new Relation.Field(null, name(term, scope).orElse("group" + index), value, false);
  }

  private static Optional<String> name(Expr.Named item, Scope scope) {
    return Optional.ofNullable(item.name())
        .or(() -> scope.column(item.value()).map(Relation.Field::name));
  }

  private List<Relation.Field> columns(
      Selection.Select select, Scope scope, List<Relation.Field> starred) {
    List<Relation.Field> without =
        select.without().stream()
            .map(
                column ->
                    scope
                        .column(column)
                        .orElseThrow(
                            () ->
                                StreamQException.invalid(
                                    column.position(), "WITHOUT takes the names of columns.")))
            .toList();
    List<Relation.Field> columns = new ArrayList<>();
    for (Selection.Item item : select.items()) {
      Expr.Named column = item.column();
      if (column == null) {
        star(item, scope, starred).filter(field -> !without.contains(field)).forEach(columns::add);
      } else {
        Expression value = expressions.lower(column.value(), scope);
        columns.add(
            new Relation.Field(
                null, name(column, scope).orElse("column" + columns.size()), value, false));
      }
      if (columns.size() > Budget.MAX_COLUMNS) {
        throw Budget.tooLarge(item.position());
      }
      requireDistinctNames(columns, item.position());
    }
    if (columns.isEmpty()) {
      throw StreamQException.invalid(select.position(), "This SELECT has no columns. Name some.");
    }
    return columns;
  }

  private static Stream<Relation.Field> star(
      Selection.Item item, Scope scope, List<Relation.Field> starred) {
    String owner = item.owner();
    if (owner == null) {
      return starred.stream()
          .map(
              field ->
                  scope.fields().contains(field)
                      ? field.withValue(scope.use(field, item.position()))
                      : field);
    }
    if (!scope.hasOwner(owner)) {
      throw StreamQException.invalid(
          item.position(), "No source is called " + Quoting.name(owner) + ". Name one with AS.");
    }
    return scope.fields().stream()
        .filter(field -> owner.equals(field.owner()) && !field.hidden())
        .map(field -> field.withValue(scope.use(field, item.position())));
  }

  static void requireDistinctNames(List<Relation.Field> fields, SourcePosition position) {
    Set<String> names = new HashSet<>();
    for (Relation.Field field : fields) {
      if (!names.add(field.name())) {
        throw StreamQException.invalid(
            position,
            "Two columns are called "
                + Quoting.name(field.name())
                + ". Rename one with AS, or leave it out of * with WITHOUT.");
      }
    }
  }

  private Relation project(Draft input, List<Relation.Field> columns, SourcePosition position) {
    List<String> names = Relation.names(columns);
    List<Expression> values = Relation.values(columns);
    return Relation.of(
        compilation.project(input, names, values, position),
        names,
        values.stream().map(Expression::type).toList());
  }

  /** Columns are matched by name, and one that a branch lacks is NULL. */
  private Relation union(Selection.Union union) {
    List<Relation> branches = new ArrayList<>();
    Map<String, Type> types = new LinkedHashMap<>();
    for (Selection branch : union.branches()) {
      Relation rows = lower(branch);
      if (!rows.node().isStream() && !compilation.isPreview()) {
        throw StreamQException.invalid(
            branch.position(), "Each SELECT of a UNION ALL must read a topic.");
      }
      branches.add(rows);
    }
    branches = DecimalColumns.withLiterals(branches);
    for (int i = 0; i < branches.size(); i++) {
      for (Relation.Field field : branches.get(i).fields()) {
        types.put(field.name(), widened(types.get(field.name()), field, union.branches().get(i)));
      }
    }
    List<String> names = List.copyOf(types.keySet());
    List<Draft> inputs = new ArrayList<>();
    for (Relation rows : branches) {
      Map<String, Expression> own =
          rows.fields().stream().collect(toMap(Relation.Field::name, Relation.Field::value));
      List<Expression> values = new ArrayList<>();
      types.forEach(
          (name, type) ->
              values.add(
                  Coercions.widen(
                      own.getOrDefault(name, new Expression.Constant(type, null)), type)));
      inputs.add(compilation.project(rows.node(), names, values, union.position()));
    }
    return Relation.of(
        compilation.add(new Operation.Union(), inputs, names.size(), union.position()),
        names,
        List.copyOf(types.values()));
  }

  private static Type widened(@Nullable Type earlier, Relation.Field field, Selection branch) {
    Type common = Coercions.common(requireNonNullElse(earlier, Type.NULL), field.value().type());
    if (common == null) {
      throw StreamQException.invalid(
          branch.position(),
          "The column "
              + Quoting.name(field.name())
              + " is "
              + field.value().type()
              + " in this SELECT and "
              + earlier
              + " before the UNION ALL. Convert one with CAST.");
    }
    return common;
  }
}
