package dev.streamq.yql.compiler;

import static java.util.Objects.requireNonNull;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Alternative;
import dev.streamq.yql.ast.Expr;
import dev.streamq.yql.function.Builtin;
import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.library.RowFunctions;
import dev.streamq.yql.function.library.YsonFunctions;
import dev.streamq.yql.function.operator.Comparisons;
import dev.streamq.yql.function.operator.Containers;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks the names and types in expressions, and turns them into those of a plan. */
final class Expressions {
  private final Compilation compilation;
  private final Budget budget;
  private int depth;
  private int nextParameter;

  Expressions(Compilation compilation) {
    this.compilation = compilation;
    this.budget = compilation.budget();
  }

  Expression lower(Expr expr, Scope scope) {
    if (depth == 0) {
      // Ids start anew in each expression, so that equal texts give equal plans.
      nextParameter = 0;
    }
    enter(expr);
    Expression result = budget.check(dispatch(expr, scope), expr.position());
    depth--;
    return result;
  }

  /** {@code clause} names the place in errors. */
  Expression condition(Expr expr, Scope scope, String clause) {
    return site(clause, List.of(new Expr.Named(expr, null)), scope, expr.position())
        .as(0, Type.BOOL);
  }

  /** A string that is known now. */
  String constantText(Expr expr, Definitions definitions, String clause) {
    return site(
            clause,
            List.of(new Expr.Named(expr, null)),
            new Scope(definitions, List.of(), null),
            expr.position())
        .constantText(0);
  }

  CallSite site(String function, List<Expr.Named> arguments, Scope scope, SourcePosition position) {
    return new CallSite(function, written(arguments, scope), position);
  }

  private void enter(Expr expr) {
    if (++depth > Expression.MAX_DEPTH) {
      throw Budget.tooDeep(expr.position());
    }
  }

  private Expression dispatch(Expr expr, Scope scope) {
    Relation.Field column = scope.column(expr).orElse(null);
    if (column != null) {
      return scope.use(column, expr.position());
    }
    if (expr instanceof Expr.Literal literal) {
      return Expression.Constant.of(literal.type(), literal.value());
    }
    if (expr instanceof Expr.Call call) {
      return call(call, scope);
    }
    if (expr instanceof Expr.Member member) {
      return Containers.member(lower(member.owner(), scope), member.name(), member.position());
    }
    if (expr instanceof Expr.Variable variable) {
      return variable(variable, scope);
    }
    if (expr instanceof Expr.Subquery) {
      return TableSelect.asValue(rowsOf(expr, scope).orElseThrow(), false, expr.position());
    }
    throw StreamQException.invalid(
        expr.position(),
        "A value is needed here, not a "
            + (expr instanceof Expr.Lambda ? "lambda. Call it." : "type."));
  }

  private Expression variable(Expr.Variable variable, Scope scope) {
    Definitions.Meaning meaning = scope.definitions().get(variable, budget);
    if (meaning instanceof Definitions.Known known) {
      return known.value();
    }
    if (meaning instanceof Definitions.Deferred deferred) {
      return lower(deferred.value(), scope.with(deferred.visible()));
    }
    if (meaning instanceof Definitions.Rows rows) {
      return TableSelect.asValue(rows.relation(), false, variable.position());
    }
    throw StreamQException.invalid(
        variable.position(),
        variable.name()
            + " is an action or a subquery, and no value. Call it with brackets after DO or FROM, as in FROM "
            + variable.name()
            + "().");
  }

  /** Empty unless it is a SELECT, or the name of one. */
  private Optional<Relation> rowsOf(Expr expr, Scope scope) {
    if (expr instanceof Expr.Subquery subquery) {
      return Optional.of(new Selects(compilation, scope.definitions()).lower(subquery.rows()));
    }
    return expr instanceof Expr.Variable variable
            && scope.definitions().get(variable, budget) instanceof Definitions.Rows rows
        ? Optional.of(rows.relation())
        : Optional.empty();
  }

  /** After IN, a SELECT stands for all of its rows. */
  private CallSite.Argument afterIn(Expr written, Scope scope) {
    Expr inner = written;
    while (inner instanceof Expr.Call brackets
        && brackets.calls("AsTuple")
        && brackets.arguments().size() == 1) {
      inner = brackets.argument(0);
    }
    return new Written(
        written,
        null,
        scope,
        rowsOf(inner, scope)
            .map(rows -> TableSelect.asValue(rows, true, written.position()))
            .orElse(null));
  }

  private Expression call(Expr.Call call, Scope scope) {
    if (call.callee() instanceof Expr.Name name && Grouping.handles(name.name())) {
      if (scope.grouping() == null) {
        throw StreamQException.invalid(
            call.position(),
            name.name()
                + " stands only in the columns and HAVING of a SELECT with a window, and not inside an aggregate."
                + " Write GROUP BY HOP(time, hop, length, delay). For a total that never ends, write the body in Flink SQL, as "
                + Alternative.RUNNING_TOTALS.example()
                + " does.");
      }
      Scope rows = new Scope(scope.definitions(), scope.fields(), null);
      return scope
          .grouping()
          .call(
              name.name(),
              call.distinct(),
              site(name.name(), call.arguments(), rows, call.position()));
    }
    if (call.distinct()) {
      throw StreamQException.invalid(
          call.position(), "DISTINCT belongs in an aggregate, such as COUNT. Remove it.");
    }
    if (ListAggregates.handles(call)) {
      return ListAggregates.lower(call, scope, compilation);
    }
    List<CallSite.Argument> arguments = written(call.arguments(), scope);
    if (call.calls("IN") && arguments.size() == 2) {
      arguments.set(1, afterIn(call.argument(1), scope));
    }
    return apply(call.callee(), scope, arguments);
  }

  /** {@code scope} is that of the callee. The arguments bring their own. */
  private Expression apply(Expr callee, Scope scope, List<CallSite.Argument> arguments) {
    if (callee instanceof Expr.Name name) {
      return function(name, scope, arguments);
    }
    if (callee instanceof Expr.Lambda lambda) {
      return inline(lambda, scope, arguments);
    }
    if (callee instanceof Expr.Variable variable
        && scope.definitions().get(variable, budget) instanceof Definitions.Deferred deferred) {
      enter(callee);
      Expression result = apply(deferred.value(), scope.with(deferred.visible()), arguments);
      depth--;
      return result;
    }
    if (callee instanceof Expr.Call made && made.callee() instanceof Expr.Name name) {
      Builtin function = Library.find(name.name()).orElseThrow(() -> UnknownFunctions.refuse(name));
      if (function.curried()) {
        List<CallSite.Argument> all = written(made.arguments(), scope);
        all.addAll(arguments);
        return check(function, all, name.position());
      }
    }
    throw StreamQException.invalid(
        callee.position(), "A function is needed here, or a lambda such as ($x) -> ($x + 1).");
  }

  private Expression function(Expr.Name name, Scope scope, List<CallSite.Argument> arguments) {
    CallSite site = new CallSite(name.name(), arguments, name.position());
    if (name.name().equalsIgnoreCase("TableRow")) {
      site.expect(0, 0);
      List<Relation.Field> fields =
          scope.fields().stream().filter(field -> !field.hidden()).toList();
      Selects.requireDistinctNames(fields, name.position());
      return Containers.struct(
          Relation.names(fields),
          fields.stream().map(field -> scope.use(field, name.position())).toList());
    }
    if (name.name().equalsIgnoreCase("SystemMetadata")) {
      return scope.use(
          scope.find(null, "__ydb_" + site.expect(1, 1).constantText(0), name.position()),
          name.position());
    }
    boolean ansiIn = name.name().equals("IN") && compilation.pragmas().ansiIn();
    Builtin function = Library.find(ansiIn ? Comparisons.ANSI_IN : name.name()).orElse(null);
    if (function == null) {
      return catalogCall(name, site);
    }
    if (function.curried()) {
      throw site.refuse(
          function.name()
              + " makes a function, which is then called: "
              + function.name()
              + "(pattern)(value).");
    }
    Expression options = compilation.pragmas().ysonOptions();
    if (options != null && YsonFunctions.lacksOptions(function, arguments.size())) {
      return check(
          function,
          Stream.concat(arguments.stream(), Stream.of(new Written(name, null, scope, options)))
              .toList(),
          name.position());
    }
    return check(function, arguments, name.position());
  }

  private static Expression check(
      Builtin function, List<CallSite.Argument> arguments, SourcePosition position) {
    return requireNonNull(function.check())
        .apply(new CallSite(function.name(), arguments, position));
  }

  private Expression catalogCall(Expr.Name name, CallSite site) {
    try {
      Catalog.UserFunction function =
          compilation.function(name.name()).orElseThrow(() -> UnknownFunctions.refuse(name));
      List<Expression> values =
          IntStream.range(0, site.expect(0, Integer.MAX_VALUE).count())
              .mapToObj(site::value)
              .toList();
      return RowFunctions.catalogCall(
          function.className(),
          values,
          function.resultFor(values.stream().map(Expression::type).toList()));
    } catch (BadValueException e) {
      throw site.refuse("Cannot call " + name.name() + ": " + e.getMessage() + ".");
    }
  }

  private Expression inline(Expr.Lambda lambda, Scope scope, List<CallSite.Argument> arguments) {
    List<String> names = lambda.parameters().names();
    lambda.parameters().requireCount(arguments.size(), "This lambda", lambda.position());
    Definitions visible = scope.definitions();
    for (int i = 0; i < names.size(); i++) {
      visible =
          visible.with(
              names.get(i),
              i < arguments.size()
                  ? new Definitions.Known(arguments.get(i).value())
                  : Definitions.ABSENT);
    }
    for (Expr.Named local : lambda.locals()) {
      visible =
          visible.with(
              requireNonNull(local.name()), new Definitions.Deferred(local.value(), visible));
    }
    budget.step(lambda.locals().size(), lambda.position());
    return lower(lambda.result(), scope.with(visible));
  }

  private List<CallSite.Argument> written(List<Expr.Named> arguments, Scope scope) {
    List<CallSite.Argument> written = new ArrayList<>();
    arguments.forEach(
        argument -> written.add(new Written(argument.value(), argument.name(), scope, null)));
    return written;
  }

  /**
   * An argument that is lowered only when its function asks for it. The function decides whether it
   * is a value, a type or a lambda.
   */
  private final class Written implements CallSite.Argument {
    private final Expr expr;
    private final @Nullable String name;
    private final Scope scope;
    private @Nullable Expression value;

    Written(Expr expr, @Nullable String name, Scope scope, @Nullable Expression value) {
      this.expr = expr;
      this.name = name;
      this.scope = scope;
      this.value = value;
    }

    @Override
    public @Nullable String name() {
      return name;
    }

    @Override
    public SourcePosition position() {
      return expr.position();
    }

    @Override
    public Expression value() {
      if (value == null) {
        value = lower(expr, scope);
      }
      return value;
    }

    @Override
    public Type type() {
      Definitions.Deferred resolved = scope.definitions().resolve(expr, budget);
      Expr meant = resolved.value();
      if (meant instanceof Expr.Call call
          && call.callee() instanceof Expr.Name maker
          && TypeCalls.names().contains(maker.name())) {
        enter(call);
        Type made =
            TypeCalls.of(
                site(
                    maker.name(),
                    call.arguments(),
                    scope.with(resolved.visible()),
                    call.position()));
        depth--;
        return budget.check(new Expression.Constant(made, null), call.position()).type();
      }
      if (meant instanceof Expr.TypeName given) {
        return given.type();
      }
      return Type.named(meant instanceof Expr.Name word ? word.name() : "")
          .orElseThrow(
              () ->
                  StreamQException.invalid(
                      position(), "A type is needed here, such as Int32 or List<String>."));
    }

    @Override
    public Optional<CallSite> asCall(String function) {
      Definitions.Deferred resolved = scope.definitions().resolve(expr, budget);
      return resolved.value() instanceof Expr.Call call && call.calls(function)
          ? Optional.of(
              site(function, call.arguments(), scope.with(resolved.visible()), call.position()))
          : Optional.empty();
    }

    @Override
    public Expression.Lambda lambda(List<Type> parameters) {
      List<Integer> ids = new ArrayList<>();
      List<Expression> values = new ArrayList<>();
      for (Type parameter : parameters) {
        ids.add(nextParameter);
        values.add(new Expression.Parameter(nextParameter++, parameter));
      }
      return new Expression.Lambda(ids, call(values));
    }

    @Override
    public Expression call(List<Expression> values) {
      return apply(
          expr,
          scope,
          values.stream()
              .<CallSite.Argument>map(given -> new Written(expr, null, scope, given))
              .toList());
    }
  }
}
