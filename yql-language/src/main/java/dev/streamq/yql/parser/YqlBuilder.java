package dev.streamq.yql.parser;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Body;
import dev.streamq.yql.ast.Expr;
import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.ast.Selection;
import dev.streamq.yql.parser.grammar.StreamQParser;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/** Turns the parse tree of a YQL block into a {@link Body.Yql}. */
final class YqlBuilder {
  private final ExprBuilder expressions = new ExprBuilder(this);

  Body.Yql block(StreamQParser.BlockContext tree) {
    List<Option> pragmas = new ArrayList<>();
    List<Body.Step> steps = new ArrayList<>();
    for (StreamQParser.StepContext step : tree.steps().step()) {
      if (step instanceof StreamQParser.PragmaContext pragma) {
        pragmas.add(OptionBuilder.pragma(pragma));
      } else if (step instanceof StreamQParser.DeclareContext declare) {
        steps.add(
            new Body.Declare(
                variable(declare.VARIABLE()),
                TypeBuilder.type(declare.type()),
                declare.scalar() == null
                    ? null
                    : OptionBuilder.option(declare.VARIABLE().getText(), declare.scalar()).text()));
      } else {
        steps.addAll(steps(step));
      }
    }
    return new Body.Yql(Tokens.text(tree), pragmas, steps, Tokens.position(tree));
  }

  /** A block that holds just the query. */
  Body.Yql blockOf(StreamQParser.QueryContext tree) {
    return new Body.Yql(
        Tokens.text(tree), List.of(), List.of(new Body.Show(query(tree))), Tokens.position(tree));
  }

  /** A block that selects what the statement shows. */
  Body.Yql blockOf(StreamQParser.ShowStateContext tree) {
    SourcePosition position = Tokens.position(tree);
    Selection.Source table =
        new Selection.Source(
            new Selection.Path(
                List.of(new Expr.Name(QueryStatement.ShowState.TABLE, position)), false, position),
            false,
            new Selection.Hints(null, null, List.of()),
            null,
            null);
    Selection rows =
        new Selection.Select(
            List.of(new Selection.Item(null, null, position)),
            List.of(),
            table,
            List.of(),
            optional(tree.expr()),
            List.of(),
            null,
            position);
    Integer limit = OptionBuilder.count("LIMIT", tree.NUMBER());
    return new Body.Yql(
        Tokens.text(tree),
        List.of(),
        List.of(new Body.Show(limit == null ? rows : new Selection.Limit(rows, limit, position))),
        position);
  }

  private List<Body.Step> inner(StreamQParser.StepsContext tree) {
    List<Body.Step> steps = new ArrayList<>();
    for (StreamQParser.StepContext step : tree.step()) {
      if (step instanceof StreamQParser.PragmaContext
          || step instanceof StreamQParser.DeclareContext) {
        throw StreamQException.invalid(
            Tokens.position(step),
            upper(step.start) + " holds for the whole body. Move it to the body's start.");
      }
      steps.addAll(steps(step));
    }
    return steps;
  }

  private List<Body.Step> steps(StreamQParser.StepContext tree) {
    if (!(tree instanceof StreamQParser.UnpackContext unpack)) {
      return List.of(step(tree));
    }
    // No name can be written like this one. Through it, the value sees none of the new names.
    Expr.Variable whole = new Expr.Variable("the tuple", Tokens.position(unpack.expr()));
    List<Body.Step> steps =
        new ArrayList<>(
            List.of(new Body.DefineValue(whole.name(), expressions.visit(unpack.expr()))));
    for (TerminalNode name : unpack.VARIABLE()) {
      steps.add(
          new Body.DefineValue(
              name.getText(),
              new Expr.Member(
                  whole, Integer.toString(steps.size() - 1), Tokens.position(name.getSymbol()))));
    }
    return steps;
  }

  private Body.Step defineBlock(StreamQParser.DefineBlockContext tree) {
    List<Body.Step> steps = inner(tree.steps());
    if (tree.SUBQUERY() != null && !Body.endsInOnlySelect(steps)) {
      throw StreamQException.invalid(
          Tokens.position(tree),
          "A SUBQUERY holds named expressions and then one SELECT. To write rows, DEFINE an ACTION.");
    }
    return new Body.DefineBlock(
        tree.VARIABLE().getText(),
        tree.ACTION() != null,
        ExprBuilder.parameters(tree.parameters()),
        steps);
  }

  private Selection.Call call(StreamQParser.BlockCallContext tree) {
    SourcePosition position = Tokens.position(tree);
    return new Selection.Call(
        tree.VARIABLE() == null
            ? new Expr.Name(tree.start.getText(), position)
            : variable(tree.VARIABLE()),
        tree.expr().stream().map(expressions::visit).toList(),
        position);
  }

  private Body.Step step(StreamQParser.StepContext tree) {
    if (tree instanceof StreamQParser.DefineBlockContext define) {
      return defineBlock(define);
    }
    if (tree instanceof StreamQParser.DoCallContext action) {
      return new Body.Do(call(action.blockCall()));
    }
    if (tree instanceof StreamQParser.DoBlockContext action) {
      return new Body.Nested(inner(action.block().steps()), Tokens.position(tree));
    }
    if (tree instanceof StreamQParser.DefineContext define) {
      String name = define.VARIABLE().getText();
      if (define.compositeType() != null) {
        return new Body.DefineValue(
            name,
            new Expr.TypeName(
                TypeBuilder.composite(define.compositeType()),
                Tokens.position(define.compositeType())));
      }
      return define.query() == null
          ? new Body.DefineValue(name, expressions.visit(define.expr()))
          : new Body.DefineRows(name, query(define.query()));
    }
    if (tree instanceof StreamQParser.InsertContext insert) {
      return new Body.Insert(
          upper(insert.verb),
          path(insert.path()),
          insert.option() == null
              ? OptionBuilder.options(insert.optionList())
              : List.of(OptionBuilder.option(insert.option())),
          names(insert.nameList()),
          query(insert.query()));
    }
    return new Body.Show(query(((StreamQParser.BareQueryContext) tree).query()));
  }

  private Selection query(StreamQParser.QueryContext tree) {
    if (tree.UNION().size() != tree.ALL().size()) {
      throw StreamQException.invalid(
          Tokens.position(tree.UNION(0).getSymbol()),
          "UNION without ALL is not supported: it would have to remember every row. Write UNION ALL.");
    }
    List<Selection> terms = new ArrayList<>();
    for (StreamQParser.TermContext term : tree.term()) {
      terms.add(term.select() == null ? query(term.query()) : select(term.select()));
    }
    Selection rows =
        terms.size() == 1
            ? terms.get(0)
            : new Selection.Union(terms, Tokens.position(tree.UNION(0).getSymbol()));
    if (tree.ORDER() != null) {
      rows =
          new Selection.Sort(
              rows,
              tree.sortKey().stream()
                  .map(
                      key ->
                          new Selection.SortKey(expressions.visit(key.expr()), key.DESC() != null))
                  .toList(),
              Tokens.position(tree.ORDER().getSymbol()));
    }
    return limited(rows, tree.LIMIT(), tree.NUMBER());
  }

  Selection subquery(StreamQParser.SubqueryContext tree) {
    return limited(select(tree.select()), tree.LIMIT(), tree.NUMBER());
  }

  private static Selection limited(
      Selection rows, @Nullable TerminalNode word, @Nullable TerminalNode number) {
    Integer limit = OptionBuilder.count("LIMIT", number);
    return word == null || limit == null
        ? rows
        : new Selection.Limit(rows, limit, Tokens.position(word.getSymbol()));
  }

  private Selection select(StreamQParser.SelectContext tree) {
    StreamQParser.SelectedContext columns = tree.selected();
    if (columns.DISTINCT() != null) {
      throw StreamQException.invalid(
          Tokens.position(columns.DISTINCT().getSymbol()),
          "SELECT DISTINCT is not supported: it would have to remember every row. GROUP BY the columns and a HOP.");
    }
    return new Selection.Select(
        columns.item().stream().map(this::item).toList(),
        columns.qualified().stream().map(YqlBuilder::qualified).toList(),
        tree.source() == null ? null : source(tree.source()),
        tree.join().stream().map(this::join).toList(),
        optional(tree.where),
        tree.named().stream().map(expressions::named).flatMap(YqlBuilder::keys).toList(),
        optional(tree.having),
        Tokens.position(tree));
  }

  /** In GROUP BY, brackets around keys add nothing. */
  private static Stream<Expr.Named> keys(Expr.Named term) {
    return (term.name() == null && term.value() instanceof Expr.Call call && call.calls("AsTuple"))
        ? call.arguments().stream()
        : Stream.of(term);
  }

  private Selection.Item item(StreamQParser.ItemContext tree) {
    return new Selection.Item(
        tree.named() == null ? null : expressions.named(tree.named()),
        tree.name() == null ? null : Names.of(tree.name()),
        Tokens.position(tree));
  }

  private Selection.Source source(StreamQParser.SourceContext tree) {
    Selection rows;
    if (tree.blockCall() != null) {
      rows = call(tree.blockCall());
    } else {
      rows = tree.path() == null ? query(tree.query()) : path(tree.path());
    }
    return new Selection.Source(
        rows,
        tree.ANY() != null,
        hints(tree.hints()),
        tree.alias() == null ? null : Names.of(tree.alias().stop),
        tree.flatten() == null ? null : flatten(tree.flatten()));
  }

  private static Selection.Path path(StreamQParser.PathContext tree) {
    List<Expr> parts = new ArrayList<>(tree.name().stream().map(Names::located).toList());
    if (tree.VARIABLE() != null) {
      parts.add(variable(tree.VARIABLE()));
    }
    return new Selection.Path(parts, tree.COLON() != null, Tokens.position(tree));
  }

  private Selection.Hints hints(List<StreamQParser.HintsContext> lists) {
    Expr.TypeName schema = null;
    Expr watermark = null;
    List<Selection.Hint> others = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (StreamQParser.HintContext hint :
        lists.stream().flatMap(list -> list.hint().stream()).toList()) {
      String name = Names.of(hint);
      SourcePosition position = Tokens.position(hint);
      if (!seen.add(name.toUpperCase(Locale.ROOT))) {
        throw StreamQException.invalid(position, name + " is given twice. Remove one.");
      }
      if (hint instanceof StreamQParser.SchemaHintContext given) {
        Expr.TypeName type =
            new Expr.TypeName(
                given.compositeType() == null
                    ? TypeBuilder.schema(given.column())
                    : TypeBuilder.composite(given.compositeType()),
                position);
        if (given.SCHEMA() == null) {
          others.add(new Selection.Hint(name, type, position));
        } else {
          schema = type;
        }
      } else if (hint instanceof StreamQParser.WatermarkHintContext given) {
        watermark = expressions.visit(given.expr());
      } else {
        Expr value = optional(((StreamQParser.OtherHintContext) hint).expr());
        others.add(
            new Selection.Hint(
                name, requireNonNullElse(value, new Expr.Name("TRUE", position)), position));
      }
    }
    return new Selection.Hints(schema, watermark, others);
  }

  private Selection.Flatten flatten(StreamQParser.FlattenContext tree) {
    SourcePosition position = Tokens.position(tree);
    if (tree.COLUMNS() != null) {
      return new Selection.Flatten("COLUMNS", List.of(), position);
    }
    List<Expr.Named> by =
        tree.qualified() == null
            ? tree.named().stream().map(expressions::named).toList()
            : List.of(
                new Expr.Named(
                    qualified(tree.qualified()),
                    tree.anyName() == null ? null : Names.of(tree.anyName())));
    return new Selection.Flatten(tree.what == null ? "" : upper(tree.what), by, position);
  }

  private Selection.Join join(StreamQParser.JoinContext tree) {
    String kind =
        tree.children.stream()
            .takeWhile(child -> !child.equals(tree.JOIN()))
            .map(word -> word.getText().toUpperCase(Locale.ROOT))
            .filter(word -> !word.equals("OUTER"))
            .collect(joining(" "));
    return new Selection.Join(
        kind.isEmpty() ? "INNER" : kind,
        tree.LOOKUP_HINT() == null
            ? null
            : tree.LOOKUP_HINT().getText().replaceAll("(?i)^/\\*\\+\\s*streamlookup|\\*/$", ""),
        source(tree.source()),
        optional(tree.expr()),
        names(tree.nameList()),
        Tokens.position(tree));
  }

  private @Nullable Expr optional(StreamQParser.@Nullable ExprContext tree) {
    return tree == null ? null : expressions.visit(tree);
  }

  private static Expr qualified(StreamQParser.QualifiedContext tree) {
    Expr.Name first = Names.located(tree.name(0));
    return tree.DOT() == null
        ? first
        : new Expr.Member(first, Names.of(tree.name(1)), Tokens.position(tree.name(1)));
  }

  private static List<Expr.Name> names(StreamQParser.@Nullable NameListContext tree) {
    return tree == null ? List.of() : tree.name().stream().map(Names::located).toList();
  }

  private static Expr.Variable variable(TerminalNode name) {
    return new Expr.Variable(name.getText(), Tokens.position(name.getSymbol()));
  }

  private static String upper(Token word) {
    return word.getText().toUpperCase(Locale.ROOT);
  }
}
