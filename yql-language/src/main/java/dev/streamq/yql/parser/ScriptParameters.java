package dev.streamq.yql.parser;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.parser.grammar.StreamQLexer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.antlr.v4.runtime.Token;

/**
 * Binds the {@code $name}s of scripts. A value always becomes a single token, a string or a quoted
 * name, so it cannot change what a statement is. The result stands alone, as a stored query must.
 */
public final class ScriptParameters {
  /**
   * Puts {@code text} in the place of the code points from {@code from} to {@code to}, exclusive.
   */
  private record Edit(int from, int to, String text) {}

  private final Map<String, String> values;
  private final Set<String> used = new HashSet<>();

  /** {@code values} are by name, without the dollar sign. */
  public ScriptParameters(Map<String, String> values) {
    this.values = Map.copyOf(values);
  }

  /** The names that no script has used so far. */
  public List<String> unused() {
    return values.keySet().stream().filter(name -> !used.contains(name)).sorted().toList();
  }

  /**
   * The script with its parameters bound. Each statement stays on its lines. A script that cannot
   * be split is left as it is, for whoever reads it next to refuse.
   */
  public String bind(String script) {
    StringBuilder bound = new StringBuilder();
    int line = 1;
    for (ScriptStatement statement : Script.split(script)) {
      if (!statement.isFinished()) {
        return script;
      }
      SourcePosition start = statement.position();
      String padding =
          start.line() > line || bound.isEmpty()
              ? new SourcePosition(start.line() - line + 1, start.column()).padding()
              : " ";
      bound.append(padding).append(bound(statement)).append(';');
      line = start.line() + (int) statement.text().chars().filter(next -> next == '\n').count();
    }
    return bound.toString();
  }

  private String bound(ScriptStatement statement) {
    List<Edit> edits =
        statement.isOwn()
            ? inOwn(statement)
            : inFlinkSql(statement.text(), statement.position(), 0);
    int[] text = statement.text().codePoints().toArray();
    StringBuilder bound = new StringBuilder();
    int at = 0;
    for (Edit edit : edits) {
      bound.append(new String(text, at, edit.from() - at)).append(edit.text());
      at = edit.to();
    }
    return bound.append(new String(text, at, text.length - at)).toString();
  }

  private List<Edit> inOwn(ScriptStatement statement) {
    List<Token> tokens = statement.ownTokens();
    int base = tokens.get(0).getStartIndex();
    List<Edit> edits = new ArrayList<>();
    boolean inBody = false;
    for (int i = 1; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      Token before = tokens.get(i - 1);
      inBody |= !statement.isTest() && Tokens.is(before, "DO") && Tokens.is(token, "BEGIN");
      if (token.getType() == StreamQLexer.FLINK_BODY) {
        edits.addAll(
            inFlinkSql(token.getText(), Tokens.position(token), token.getStartIndex() - base));
      } else if (token.getType() == StreamQLexer.VARIABLE && !inBody) {
        String value = required(token.getText().substring(1), Tokens.position(token));
        boolean isValue =
            Set.of("=", "(", ",", ":", "WAIT", "FAILED")
                .contains(before.getText().toUpperCase(Locale.ROOT));
        edits.add(
            new Edit(
                token.getStartIndex() - base,
                token.getStopIndex() + 1 - base,
                isValue ? string(value) : Quoting.name(value)));
      } else if (token.getType() == StreamQLexer.VARIABLE
          && before.getType() == StreamQLexer.DECLARE) {
        declared(tokens.subList(i, tokens.size()), base).ifPresent(edits::add);
      }
    }
    return edits;
  }

  /** Gives a DECLARE its value, in the place of any that it has. The tokens begin with its name. */
  private Optional<Edit> declared(List<Token> tokens, int base) {
    List<Token> own =
        tokens.stream()
            .takeWhile(token -> !Tokens.is(token, ";") && !Tokens.is(token, "END"))
            .toList();
    int end = own.get(own.size() - 1).getStopIndex() + 1 - base;
    int typeEnd =
        own.stream()
                .takeWhile(token -> !Tokens.is(token, "="))
                .reduce((first, last) -> last)
                .orElseThrow()
                .getStopIndex()
            + 1
            - base;
    return given(tokens.get(0).getText().substring(1))
        .map(value -> new Edit(typeEnd, end, " = " + string(value)));
  }

  /**
   * Flink has names of its own with a dollar sign, so an unknown one is an error only as the value
   * of an option.
   */
  private List<Edit> inFlinkSql(String text, SourcePosition start, int base) {
    String padding = start.padding();
    List<Token> tokens = new StatementScanner(padding + text).flinkTokens().toList();
    List<Edit> edits = new ArrayList<>();
    for (int i = 2; i + 1 < tokens.size(); i++) {
      Token sign = tokens.get(i);
      Token name = tokens.get(i + 1);
      Token before = tokens.get(i - 1);
      if (Tokens.is(sign, "$")
          && areJoined(sign, name)
          && name.getType() == StreamQLexer.WORD
          && !(before.getType() == StreamQLexer.WORD && areJoined(before, sign))) {
        boolean isOption =
            Tokens.is(before, "=") && tokens.get(i - 2).getType() == StreamQLexer.STRING;
        int shift = base - padding.length();
        (isOption
                ? Optional.of(required(name.getText(), Tokens.position(sign)))
                : given(name.getText()))
            .ifPresent(
                value ->
                    edits.add(
                        new Edit(
                            sign.getStartIndex() + shift,
                            name.getStopIndex() + 1 + shift,
                            Quoting.flinkString(value))));
      }
    }
    return edits;
  }

  private static boolean areJoined(Token first, Token second) {
    return first.getStopIndex() + 1 == second.getStartIndex();
  }

  private Optional<String> given(String name) {
    used.add(name);
    return Optional.ofNullable(values.get(name));
  }

  private String required(String name, SourcePosition position) {
    return given(name)
        .orElseThrow(
            () ->
                StreamQException.invalid(
                    position,
                    "The parameter "
                        + name
                        + " has no value. Add --param "
                        + name
                        + "=..., or put it in a --param-file."));
  }

  private static String string(String value) {
    return Quoting.string(value).replace("\n", "\\n").replace("\r", "\\r");
  }
}
