package dev.streamq.yql.function.library;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.re2j.Pattern;
import dev.streamq.yql.function.Values;
import dev.streamq.yql.parser.grammar.JsonPathBaseVisitor;
import dev.streamq.yql.parser.grammar.JsonPathLexer;
import dev.streamq.yql.parser.grammar.JsonPathParser;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.json.JsonText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.DoubleBinaryOperator;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.antlr.v4.runtime.RuleContext;
import org.antlr.v4.runtime.Token;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;

/**
 * Turns the parse tree of a {@link JsonPath} into its parts. A test gives one of the JSON values
 * true, false and null, which is unknown.
 */
final class JsonPathBuilder extends JsonPathBaseVisitor<JsonPath.Part> {
  private static final List<JsonNode> UNKNOWN = List.of(NullNode.instance);

  /** A test of two values. Null if they do not suit it. */
  private interface PairTest {
    @Nullable Boolean of(JsonNode left, JsonNode right);
  }

  private final JsonPathSteps steps;
  private final Predicate<String> variables;

  JsonPathBuilder(JsonPathSteps steps, Predicate<String> variables) {
    this.steps = steps;
    this.variables = variables;
  }

  @Override
  public JsonPath.Part visitChain(JsonPathParser.ChainContext tree) {
    JsonPath.Part start = visit(tree.primary());
    List<JsonPathSteps.Step> chain = tree.step().stream().map(this::step).toList();
    return scope -> {
      List<JsonNode> values = start.in(scope);
      for (JsonPathSteps.Step step : chain) {
        List<JsonNode> found = new ArrayList<>();
        for (JsonNode value : values) {
          step.apply(value, scope, found);
          Values.listLength(found.size());
        }
        values = found;
      }
      return values;
    };
  }

  private JsonPathSteps.Step step(JsonPathParser.StepContext tree) {
    if (tree instanceof JsonPathParser.MemberContext member) {
      return steps.member(member.stop.getText().equals("*") ? null : text(member.stop));
    }
    if (tree instanceof JsonPathParser.ItemsContext items) {
      return steps.items(
          items.range().stream()
              .map(
                  range ->
                      new JsonPathSteps.Range(
                          visit(range.expr(0)), range.TO() == null ? null : visit(range.expr(1))))
              .toList());
    }
    return tree instanceof JsonPathParser.FilterContext filter
        ? steps.filter(visit(filter.expr()))
        : steps.method(((JsonPathParser.MethodContext) tree).name().getText());
  }

  private static String text(Token token) {
    String text = token.getText();
    if (token.getType() != JsonPathLexer.STRING) {
      return text;
    }
    try {
      return StringEscapeUtils.unescapeJson(text.substring(1, text.length() - 1));
    } catch (IllegalArgumentException e) {
      throw new BadValueException("The JSON path has a broken escape in " + Texts.quote(text));
    }
  }

  @Override
  public JsonPath.Part visitReference(JsonPathParser.ReferenceContext tree) {
    String name = tree.getText().substring(1);
    switch (tree.getText()) {
      case "$" -> {
        return scope -> List.of(scope.root());
      }
      case "@" -> {
        requireInside(tree, JsonPathParser.FilterContext.class, "a filter");
        return scope -> List.of(scope.current());
      }
      case "last" -> {
        requireInside(tree, JsonPathParser.ItemsContext.class, "square brackets");
        return scope -> List.of(IntNode.valueOf(scope.last()));
      }
      default -> {
        if (!variables.test(name)) {
          throw new BadValueException(
              "The JSON path uses $"
                  + name
                  + ". Add PASSING value AS "
                  + name
                  + ", or write $."
                  + name
                  + " for a member");
        }
        return scope -> List.of(scope.variables().required(name));
      }
    }
  }

  private static void requireInside(RuleContext tree, Class<?> rule, String place) {
    if (Stream.iterate(tree, Objects::nonNull, RuleContext::getParent)
        .noneMatch(rule::isInstance)) {
      throw new BadValueException("In a JSON path, " + tree.getText() + " stands only in " + place);
    }
  }

  @Override
  public JsonPath.Part visitLiteral(JsonPathParser.LiteralContext tree) {
    List<JsonNode> value =
        List.of(
            tree.STRING() == null
                ? JsonText.parse(Texts.bytes(tree.getText().replaceFirst("^0+(?=[0-9])", "")))
                : TextNode.valueOf(text(tree.start)));
    return scope -> value;
  }

  @Override
  public JsonPath.Part visitExists(JsonPathParser.ExistsContext tree) {
    JsonPath.Part inner = visit(tree.expr());
    return unknownOnError(scope -> truth(!inner.in(scope).isEmpty()));
  }

  @Override
  public JsonPath.Part visitParenthesised(JsonPathParser.ParenthesisedContext tree) {
    JsonPath.Part inner = visit(tree.expr());
    return tree.UNKNOWN() == null ? inner : scope -> truth(truthOf(inner.in(scope)) == null);
  }

  @Override
  public JsonPath.Part visitUnary(JsonPathParser.UnaryContext tree) {
    JsonPath.Part inner = visit(tree.expr());
    if (tree.op.getText().equals("!")) {
      return scope -> {
        Boolean known = truthOf(inner.in(scope));
        return known == null ? UNKNOWN : truth(!known);
      };
    }
    int sign = tree.op.getText().equals("-") ? -1 : 1;
    return scope ->
        inner.in(scope).stream()
            .map(value -> JsonPathSteps.node(sign * JsonPathSteps.number(List.of(value))))
            .toList();
  }

  @Override
  public JsonPath.Part visitArithmetic(JsonPathParser.ArithmeticContext tree) {
    JsonPath.Part left = visit(tree.expr(0));
    JsonPath.Part right = visit(tree.expr(1));
    DoubleBinaryOperator operator =
        switch (tree.op.getText()) {
          case "+" -> Double::sum;
          case "-" -> (one, other) -> one - other;
          case "*" -> (one, other) -> one * other;
          case "/" -> (one, other) -> one / other;
          default -> (one, other) -> one % other;
        };
    return scope ->
        List.of(
            JsonPathSteps.node(
                operator.applyAsDouble(
                    JsonPathSteps.number(left.in(scope)), JsonPathSteps.number(right.in(scope)))));
  }

  @Override
  public JsonPath.Part visitLogical(JsonPathParser.LogicalContext tree) {
    JsonPath.Part left = visit(tree.expr(0));
    JsonPath.Part right = visit(tree.expr(1));
    boolean decisive = tree.op.getText().equals("||");
    return scope -> {
      List<@Nullable Boolean> sides =
          Arrays.asList(truthOf(left.in(scope)), truthOf(right.in(scope)));
      if (sides.contains(decisive)) {
        return truth(decisive);
      }
      return sides.contains(null) ? UNKNOWN : truth(!decisive);
    };
  }

  @Override
  public JsonPath.Part visitComparison(JsonPathParser.ComparisonContext tree) {
    String operator = tree.op.getText().replace("!=", "<>");
    return anyPair(
        visit(tree.expr(0)),
        visit(tree.expr(1)),
        (left, right) -> {
          if (left.isContainerNode() || right.isContainerNode()) {
            return null;
          }
          if (left.isNull() || right.isNull()) {
            return operator.equals(left.equals(right) ? "==" : "<>");
          }
          // An operator is spelled with the signs of the orders for which it holds.
          return left.getNodeType() == right.getNodeType()
              ? operator.indexOf("<=>".charAt(1 + Integer.signum(compare(left, right)))) >= 0
              : null;
        });
  }

  private static int compare(JsonNode left, JsonNode right) {
    if (left.isIntegralNumber() && right.isIntegralNumber()) {
      return left.bigIntegerValue().compareTo(right.bigIntegerValue());
    }
    return left.isNumber()
        ? Double.compare(left.doubleValue() + 0.0, right.doubleValue() + 0.0)
        : Arrays.compareUnsigned(Texts.bytes(left.asText()), Texts.bytes(right.asText()));
  }

  @Override
  public JsonPath.Part visitStartsWith(JsonPathParser.StartsWithContext tree) {
    return anyPair(
        visit(tree.expr(0)),
        visit(tree.expr(1)),
        (text, prefix) ->
            (text.isTextual() && prefix.isTextual())
                ? text.asText().startsWith(prefix.asText())
                : null);
  }

  @Override
  public JsonPath.Part visitLikeRegex(JsonPathParser.LikeRegexContext tree) {
    String flags = tree.FLAG() == null ? "" : text(tree.stop);
    if (!flags.matches("i*")) {
      throw new BadValueException("The only flag of like_regex is \"i\"");
    }
    Pattern pattern =
        new Regexes(UnaryOperator.identity(), flags.isEmpty() ? 0 : Pattern.CASE_INSENSITIVE)
            .of(Texts.bytes(text(tree.STRING(0).getSymbol())));
    return anyPair(
        visit(tree.expr()),
        scope -> UNKNOWN,
        (text, unused) -> text.isTextual() ? pattern.matcher(text.asText()).find() : null);
  }

  private JsonPath.Part anyPair(JsonPath.Part left, JsonPath.Part right, PairTest test) {
    return unknownOnError(
        scope -> {
          List<JsonNode> others = unpacked(right.in(scope));
          boolean found = false;
          for (JsonNode one : unpacked(left.in(scope))) {
            for (JsonNode other : others) {
              Boolean holds = test.of(one, other);
              // A strict path goes on, since a later pair may not suit the test.
              if (holds == null || (holds && !steps.strict())) {
                return holds == null ? UNKNOWN : truth(true);
              }
              found |= holds;
            }
          }
          return truth(found);
        });
  }

  private List<JsonNode> unpacked(List<JsonNode> values) {
    List<JsonNode> items = new ArrayList<>();
    values.forEach(value -> steps.unpacked(value).forEach(items::add));
    return items;
  }

  private static JsonPath.Part unknownOnError(JsonPath.Part test) {
    return scope -> JsonPathSteps.unlessFailed(test, scope);
  }

  private static List<JsonNode> truth(boolean holds) {
    return List.of(BooleanNode.valueOf(holds));
  }

  private static @Nullable Boolean truthOf(List<JsonNode> values) {
    if (values.size() != 1 || !(values.get(0).isBoolean() || values.get(0).isNull())) {
      throw new BadValueException("The JSON path needs a test here, such as @.price > 10");
    }
    return values.get(0).isNull() ? null : values.get(0).booleanValue();
  }
}
