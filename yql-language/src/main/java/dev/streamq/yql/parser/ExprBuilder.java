package dev.streamq.yql.parser;

import static java.util.stream.Collectors.joining;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Expr;
import dev.streamq.yql.ast.Parameters;
import dev.streamq.yql.parser.grammar.StreamQLexer;
import dev.streamq.yql.parser.grammar.StreamQParser;
import dev.streamq.yql.parser.grammar.StreamQParserBaseVisitor;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.TerminalNode;

/** Turns the parse tree of an expression into an {@link Expr}. */
final class ExprBuilder extends StreamQParserBaseVisitor<Expr> {
  /** A chain of one of these is one call, so it may be of any length. */
  private static final Set<String> VARIADIC = Set.of("AND", "OR", "||", "??");

  private static final Map<String, String> SPELLINGS =
      Map.of("=", "==", "<>", "!=", "RLIKE", "REGEXP");

  /** One link of a chain such as {@code a + b - c}. */
  private record Link(String operator, ParserRuleContext right, SourcePosition position) {}

  private final YqlBuilder selects;

  ExprBuilder(YqlBuilder selects) {
    this.selects = selects;
  }

  Expr.Named named(StreamQParser.NamedContext tree) {
    return new Expr.Named(
        visit(tree.expr()), tree.anyName() == null ? null : Names.of(tree.anyName()));
  }

  @Override
  public Expr visitLogical(StreamQParser.LogicalContext tree) {
    Deque<Link> links = new ArrayDeque<>();
    StreamQParser.ExprContext first = tree;
    while (first instanceof StreamQParser.LogicalContext link) {
      links.push(new Link(operator(link.op), link.expr(1), Tokens.position(link.op)));
      first = link.expr(0);
    }
    return chain(visit(first), links);
  }

  @Override
  public Expr visitBinary(StreamQParser.BinaryContext tree) {
    Deque<Link> links = new ArrayDeque<>();
    StreamQParser.ValueContext first = tree;
    while (first instanceof StreamQParser.BinaryContext link) {
      String operator =
          link.children.subList(1, link.getChildCount() - 1).stream()
              .map(ParseTree::getText)
              .collect(joining());
      links.push(new Link(operator, link.value(1), Tokens.position(link.op)));
      first = link.value(0);
    }
    return chain(visit(first), links);
  }

  /**
   * Builds a chain of operators in a loop, since recursion would overflow the stack on a long
   * chain.
   */
  private Expr chain(Expr first, Deque<Link> links) {
    Expr result = first;
    while (!links.isEmpty()) {
      Link link = links.pop();
      List<Expr> operands = new ArrayList<>(List.of(result, visit(link.right())));
      while (VARIADIC.contains(link.operator())
          && !links.isEmpty()
          && links.getFirst().operator().equals(link.operator())) {
        operands.add(visit(links.pop().right()));
      }
      result = Expr.Call.of(link.operator(), operands, link.position());
    }
    return result;
  }

  @Override
  public Expr visitTest(StreamQParser.TestContext tree) {
    Expr value = visit(tree.value());
    StreamQParser.PredicateContext predicate = tree.predicate();
    if (predicate == null) {
      return value;
    }
    List<Expr> operands = new ArrayList<>(List.of(value));
    operands.addAll(all(predicate.getRuleContexts(StreamQParser.ValueContext.class)));
    String function = "IS NULL";
    if (predicate instanceof StreamQParser.EqualityContext equality) {
      function = operator(equality.op);
    } else if (predicate instanceof StreamQParser.MatchContext match) {
      function = operator(match.op);
    } else if (predicate instanceof StreamQParser.DistinctnessContext) {
      function = "IS DISTINCT FROM";
    } else if (predicate instanceof StreamQParser.BetweenContext) {
      function = "BETWEEN";
    } else if (predicate instanceof StreamQParser.MembershipContext) {
      function = "IN";
    }
    SourcePosition position = Tokens.position(predicate);
    Expr test = Expr.Call.of(function, operands, position);
    return predicate.getToken(StreamQLexer.NOT, 0) == null
        ? test
        : Expr.Call.of("NOT", List.of(test), position);
  }

  @Override
  public Expr visitUnary(StreamQParser.UnaryContext tree) {
    List<StreamQParser.PrefixContext> prefixes = tree.prefix();
    if (prefixes.size() > Nesting.MAX_DEPTH) {
      throw Nesting.tooDeep(tree.start);
    }
    int left = prefixes.size();
    Token first = tree.primary().start;
    // The sign is part of the literal, since the least integer has no positive counterpart.
    boolean negative =
        left > 0
            && prefixes.get(left - 1).MINUS() != null
            && tree.suffix().isEmpty()
            && Literals.isSigned(first);
    Expr result = negative ? Literals.integer(first, true) : visit(tree.primary());
    for (StreamQParser.SuffixContext suffix : tree.suffix()) {
      result = suffix(result, suffix);
    }
    for (int i = left - (negative ? 2 : 1); i >= 0; i--) {
      Token prefix = prefixes.get(i).start;
      result = Expr.Call.of(operator(prefix), List.of(result), Tokens.position(prefix));
    }
    return result;
  }

  private Expr suffix(Expr owner, StreamQParser.SuffixContext tree) {
    if (tree.expr() != null) {
      return Expr.Call.of("[]", List.of(owner, visit(tree.expr())), Tokens.position(tree));
    }
    StreamQParser.ArgumentsContext arguments = tree.arguments();
    if (arguments != null) {
      return invocation(owner, arguments);
    }
    // The lexer takes the end of t.0.1 for a number.
    List<String> names =
        tree.REAL() == null
            ? List.of(Names.of(tree.stop))
            : List.of(tree.stop.getText().split("\\.", -1));
    Expr result = owner;
    for (String name : names) {
      result = new Expr.Member(result, name, Tokens.position(tree.stop));
    }
    return result;
  }

  private Expr invocation(Expr callee, StreamQParser.ArgumentsContext tree) {
    List<Expr.Named> arguments = tree.argument().stream().map(this::argument).toList();
    SourcePosition position = callee.position();
    // The type Decimal(22, 2) is written like a call. A value has a third argument.
    return callee instanceof Expr.Name name
            && TypeBuilder.isDecimal(name.name())
            && arguments.size() != 3
        ? new Expr.TypeName(
            TypeBuilder.decimal(arguments.stream().map(Expr.Named::value).toList(), position),
            position)
        : new Expr.Call(callee, arguments, tree.DISTINCT() != null, position);
  }

  private Expr.Named argument(StreamQParser.ArgumentContext tree) {
    if (tree.named() != null) {
      return named(tree.named());
    }
    Type type =
        tree.simpleType() == null
            ? TypeBuilder.composite(tree.compositeType())
            : TypeBuilder.simple(tree.simpleType());
    return new Expr.Named(
        new Expr.TypeName(
            tree.QUESTION() == null ? type : type.withOptional(true), Tokens.position(tree)),
        null);
  }

  @Override
  public Expr visitLiteral(StreamQParser.LiteralContext tree) {
    return Literals.of(tree.start);
  }

  @Override
  public Expr visitCast(StreamQParser.CastContext tree) {
    return call(
        "CAST",
        List.of(
            visit(tree.expr()),
            tree.type() == null
                ? new Expr.Variable(
                    tree.VARIABLE().getText(), Tokens.position(tree.VARIABLE().getSymbol()))
                : typeName(tree.type())),
        tree);
  }

  @Override
  public Expr visitChoice(StreamQParser.ChoiceContext tree) {
    if (tree.otherwise == null) {
      throw StreamQException.invalid(
          Tokens.position(tree), "In YQL a CASE needs an ELSE. Add ELSE NULL before its END.");
    }
    List<Expr> parts = new ArrayList<>(all(tree.expr()));
    if (tree.subject != null) {
      Expr subject = parts.remove(0);
      for (int when = 0; when < parts.size() - 1; when += 2) {
        Expr value = parts.get(when);
        parts.set(when, Expr.Call.of("==", List.of(subject, value), value.position()));
      }
    }
    return call("CASE", parts, tree);
  }

  /** The arguments are the document, the path, the type and the fallbacks ON EMPTY and ON ERROR. */
  @Override
  public Expr visitJson(StreamQParser.JsonContext tree) {
    List<Expr.Named> arguments = new ArrayList<>();
    arguments.add(new Expr.Named(visit(tree.expr()), null));
    arguments.add(new Expr.Named(Literals.of(tree.STRING().getSymbol()), null));
    if (tree.type() != null) {
      arguments.add(new Expr.Named(typeName(tree.type()), "RETURNING"));
    }
    SourcePosition position = Tokens.position(tree);
    if (tree.PASSING() != null) {
      List<Expr.Named> members =
          tree.passed().stream()
              .map(passed -> new Expr.Named(visit(passed.expr()), Names.of(passed.stop)))
              .toList();
      arguments.add(
          new Expr.Named(
              new Expr.Call(new Expr.Name("AsStruct", position), members, false, position),
              "PASSING"));
    }
    if (tree.wrapper() != null && tree.wrapper().WITH() != null) {
      arguments.add(
          new Expr.Named(
              new Expr.Literal(
                  Type.BOOL, tree.wrapper().CONDITIONAL() == null, Tokens.position(tree.wrapper())),
              "WRAPPER"));
    }
    tree.jsonFallback().stream()
        .filter(fallback -> fallback.NULL() == null)
        .map(this::fallback)
        .forEach(arguments::add);
    return new Expr.Call(new Expr.Name(operator(tree.op), position), arguments, false, position);
  }

  private Expr.Named fallback(StreamQParser.JsonFallbackContext tree) {
    SourcePosition position = Tokens.position(tree);
    int word = tree.start.getType();
    Expr value =
        switch (word) {
          case StreamQLexer.DEFAULT -> visit(tree.expr());
          case StreamQLexer.EMPTY ->
              new Expr.Literal(
                  Type.JSON, Texts.bytes(tree.ARRAY() == null ? "{}" : "[]"), position);
          case StreamQLexer.UNKNOWN -> new Expr.Literal(Type.NULL, null, position);
          default -> new Expr.Literal(Type.BOOL, word != StreamQLexer.FALSE, position);
        };
    return new Expr.Named(
        value, (word == StreamQLexer.ERROR ? "ERROR ON " : "DEFAULT ON ") + operator(tree.when));
  }

  @Override
  public Expr visitLambda(StreamQParser.LambdaContext tree) {
    List<Expr> values = all(tree.lambdaBody().expr());
    List<TerminalNode> locals = tree.lambdaBody().VARIABLE();
    return new Expr.Lambda(
        parameters(tree.parameters()),
        IntStream.range(0, locals.size())
            .mapToObj(i -> new Expr.Named(values.get(i), locals.get(i).getText()))
            .toList(),
        values.get(locals.size()),
        Tokens.position(tree));
  }

  static Parameters parameters(StreamQParser.ParametersContext tree) {
    List<StreamQParser.ParameterContext> all = tree.parameter();
    int required = (int) all.stream().takeWhile(parameter -> parameter.QUESTION() == null).count();
    for (StreamQParser.ParameterContext parameter : all.subList(required, all.size())) {
      if (parameter.QUESTION() == null) {
        throw StreamQException.invalid(
            Tokens.position(parameter),
            "Only the last parameters may be optional. Move this one before them.");
      }
    }
    return new Parameters(
        all.stream().map(parameter -> parameter.VARIABLE().getText()).toList(), required);
  }

  @Override
  public Expr visitParenthesised(StreamQParser.ParenthesisedContext tree) {
    List<Expr> items = all(tree.expr());
    // After IN, brackets around one value make a list of it.
    boolean afterIn =
        tree.getParent().getParent() instanceof StreamQParser.MembershipContext
            && tree.getParent().getChildCount() == 1;
    return items.size() == 1 && tree.COMMA().isEmpty() && !afterIn
        ? items.get(0)
        : call("AsTuple", items, tree);
  }

  @Override
  public Expr visitSubquery(StreamQParser.SubqueryContext tree) {
    for (ParserRuleContext outer = tree; outer != null; outer = outer.getParent()) {
      if (outer instanceof StreamQParser.LambdaContext) {
        throw StreamQException.invalid(
            Tokens.position(tree),
            "A SELECT cannot stand in a lambda, since it runs only once. Name it before the lambda: $name = SELECT ...;");
      }
    }
    return new Expr.Subquery(selects.subquery(tree), Tokens.position(tree));
  }

  @Override
  public Expr visitListLiteral(StreamQParser.ListLiteralContext tree) {
    return call("AsList", all(tree.expr()), tree);
  }

  @Override
  public Expr visitStructLiteral(StreamQParser.StructLiteralContext tree) {
    SourcePosition position = Tokens.position(tree);
    return new Expr.Call(
        new Expr.Name("AsStruct", position),
        tree.member().stream()
            .map(member -> new Expr.Named(visit(member.expr()), Names.of(member)))
            .toList(),
        false,
        position);
  }

  @Override
  public Expr visitDictLiteral(StreamQParser.DictLiteralContext tree) {
    List<StreamQParser.EntryContext> entries = tree.entry();
    if (!entries.isEmpty() && entries.stream().allMatch(entry -> entry.COLON() == null)) {
      return call("AsSet", entries.stream().map(entry -> visit(entry.expr(0))).toList(), tree);
    }
    return call(
        "AsDict",
        entries.stream().map(entry -> call("AsTuple", all(entry.expr()), entry)).toList(),
        tree);
  }

  @Override
  public Expr visitVariable(StreamQParser.VariableContext tree) {
    return new Expr.Variable(tree.getText(), Tokens.position(tree));
  }

  @Override
  public Expr visitIdentifier(StreamQParser.IdentifierContext tree) {
    return new Expr.Name(
        Names.of(tree) + (tree.anyName() == null ? "" : "::" + Names.of(tree.anyName())),
        Tokens.position(tree));
  }

  private List<Expr> all(List<? extends ParserRuleContext> trees) {
    List<Expr> values = new ArrayList<>();
    for (ParserRuleContext tree : trees) {
      values.add(visit(tree));
    }
    return values;
  }

  private static Expr typeName(StreamQParser.TypeContext tree) {
    return new Expr.TypeName(TypeBuilder.type(tree), Tokens.position(tree));
  }

  private static Expr call(String function, List<Expr> arguments, ParserRuleContext tree) {
    return Expr.Call.of(function, arguments, Tokens.position(tree));
  }

  private static String operator(Token token) {
    String text = token.getText().toUpperCase(Locale.ROOT);
    return SPELLINGS.getOrDefault(text, text);
  }
}
