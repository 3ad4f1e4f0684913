package dev.streamq.yql.parser;

import dev.streamq.yql.ast.Body;
import dev.streamq.yql.ast.TopicStatement;
import dev.streamq.yql.parser.grammar.StreamQLexer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.Token;

/** A PREVIEW as it is written, before it is known in which language its SELECT is. */
public final class PreviewText {
  private static final String PREVIEW = "PREVIEW";
  private static final String FOLLOW = "FOLLOW";

  /** After these, and after a sign, "follow" is a name. */
  private static final Pattern BEFORE_NAME =
      Pattern.compile(
          "(?i)[^\\w)\\]}'\"`@]+|AS|FROM|JOIN|BY|SELECT|DISTINCT|WHERE|HAVING|ON|AND|OR|XOR|NOT|IN|I?LIKE|TABLE");

  private static final Set<String> BEFORE_TABLE = Set.of("FROM", "JOIN", "TABLE");

  private final ScriptStatement statement;
  private final List<String> words;

  private PreviewText(ScriptStatement statement) {
    this.statement = statement;
    List<Token> own = statement.ownTokens();
    this.words =
        (own.get(own.size() - 1).getType() == StreamQLexer.FLINK_BODY
                ? new StatementScanner(statement.text()).flinkTokens()
                : own.stream())
            .map(Token::getText)
            .toList();
  }

  /** Empty unless the text is one statement that starts with PREVIEW. */
  public static Optional<PreviewText> of(String text) {
    List<ScriptStatement> statements = Script.split(text);
    return statements.size() == 1
            && statements.get(0).firstWords(1).get(0).equalsIgnoreCase(PREVIEW)
        ? Optional.of(new PreviewText(statements.get(0)))
        : Optional.empty();
  }

  /** Whether it ends in FOLLOW. */
  public boolean follows() {
    int last = words.size() - 1;
    return last > 1
        && words.get(last).equalsIgnoreCase(FOLLOW)
        && !BEFORE_NAME.matcher(words.get(last - 1)).matches();
  }

  /** Whether it holds the INSERT of a Flink SQL body. */
  public boolean isInsert() {
    return words.size() > 1 && words.get(1).equalsIgnoreCase("INSERT");
  }

  /** Whether its outermost SELECT has an ORDER BY. */
  public boolean isOrdered() {
    int depth = 0;
    for (int i = 0; i < words.size() - 1; i++) {
      depth += words.get(i).equals("(") ? 1 : 0;
      depth -= words.get(i).equals(")") ? 1 : 0;
      if (depth == 0
          && words.get(i).equalsIgnoreCase("ORDER")
          && words.get(i + 1).equalsIgnoreCase("BY")) {
        return true;
      }
    }
    return false;
  }

  /** Throws if it is not YQL. */
  public Body.Yql asYql() {
    return ((TopicStatement.Preview) Script.parse(statement.position().padding() + withoutFollow()))
        .body();
  }

  public Body.FlinkSql asFlinkSql() {
    statement.requireFinished();
    String text = " ".repeat(PREVIEW.length()) + withoutFollow().substring(PREVIEW.length());
    Script.requireShallow(statement.position().padding() + text);
    return new Body.FlinkSql(text, statement.position());
  }

  /** The names after FROM, JOIN and TABLE, each in its parts. None for a YQL block. */
  public List<List<String>> tableNames() {
    List<List<String>> names = new ArrayList<>();
    for (int i = 1; i < words.size() - 1 && !words.get(1).equalsIgnoreCase("DO"); i++) {
      if (BEFORE_TABLE.contains(words.get(i).toUpperCase(Locale.ROOT))) {
        List<String> parts = new ArrayList<>(List.of(unquoted(i + 1)));
        for (int dot = i + 2;
            parts.size() < 3 && dot < words.size() - 1 && words.get(dot).equals(".");
            dot += 2) {
          parts.add(unquoted(dot + 1));
        }
        names.add(parts);
      }
    }
    return names;
  }

  private String unquoted(int word) {
    return words.get(word).replaceAll("^`|`$", "");
  }

  private String withoutFollow() {
    String text = statement.text();
    return follows() ? text.substring(0, text.length() - FOLLOW.length()) : text;
  }
}
