package dev.streamq.yql.function.library;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.streamq.yql.parser.grammar.JsonPathLexer;
import dev.streamq.yql.parser.grammar.JsonPathParser;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import java.util.List;
import java.util.function.Predicate;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.ParseCancellationException;

/** A path of SQL/JSON. It and each of its parts give a sequence of values. */
final class JsonPath {
  private static final int MAX_TOKENS = 500;

  /**
   * @param current the value that a filter is looking at
   * @param last the last index of the array that is being indexed
   */
  record Scope(JsonNode root, JsonNode variables, JsonNode current, int last) {
    Scope at(JsonNode value) {
      return new Scope(root, variables, value, last);
    }

    Scope upTo(int index) {
      return new Scope(root, variables, current, index);
    }
  }

  /** Throws {@link BadValueException} where the standard has an error. */
  interface Part {
    List<JsonNode> in(Scope scope);
  }

  private final Part whole;

  /** {@code variables} are the names that PASSING gives. */
  JsonPath(String text, Predicate<String> variables) {
    CommonTokenStream tokens =
        new CommonTokenStream(new JsonPathLexer(CharStreams.fromString(text)));
    tokens.fill();
    if (tokens.size() > MAX_TOKENS) {
      throw new BadValueException(
          "A JSON path may have at most " + MAX_TOKENS + " names, values and signs");
    }
    JsonPathParser parser = new JsonPathParser(tokens);
    parser.removeErrorListeners();
    parser.setErrorHandler(new BailErrorStrategy());
    try {
      JsonPathParser.PathContext path = parser.path();
      whole =
          new JsonPathBuilder(new JsonPathSteps(path.STRICT() != null), variables)
              .visit(path.expr());
    } catch (ParseCancellationException e) {
      Token token = ((RecognitionException) requireNonNull(e.getCause())).getOffendingToken();
      throw new BadValueException(
          "The JSON path "
              + (token.getType() == Token.EOF
                  ? "ends too early"
                  : "is not understood at " + Texts.quote(token.getText()))
              + ". Write one such as \"$.users[0].name\" or \"$.users ? (@.age > 30).name\"");
    }
  }

  List<JsonNode> select(JsonNode root, JsonNode variables) {
    return whole.in(new Scope(root, variables, root, -1));
  }
}
