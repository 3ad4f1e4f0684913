package dev.streamq.yql.parser;

import dev.streamq.yql.ast.Quoting;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.antlr.v4.runtime.Token;

/** Tells StreamQ's statements from Flink's by their first tokens. */
final class Routing {
  /** Enough tokens to decide. */
  static final int LOOKAHEAD = 11;

  private static final List<List<String>> OWN_STARTS =
      Stream.of(
              "CREATE STREAMING",
              "CREATE OR REPLACE STREAMING",
              "ALTER STREAMING",
              "EXPLAIN CREATE STREAMING",
              "EXPLAIN CREATE OR REPLACE STREAMING",
              "EXPLAIN ALTER STREAMING",
              "DROP STREAMING",
              "SHOW STREAMING",
              "SHOW CREATE STREAMING",
              "DESCRIBE STREAMING QUERY",
              "CREATE EXTERNAL DATA",
              "CREATE OR REPLACE EXTERNAL DATA",
              "ALTER EXTERNAL",
              "DROP EXTERNAL",
              "SHOW EXTERNAL",
              "CREATE TOPIC",
              "ALTER TOPIC",
              "DROP TOPIC",
              "SHOW TOPICS",
              "PREVIEW",
              "TEST")
          .map(start -> List.of(start.split(" ")))
          .toList();

  private static final List<String> INSERT_INTO_TOPIC = List.of("INSERT", "INTO", "TOPIC");

  private static final List<String> DATA_VALUES = List.of("(", "DATA", ")", "VALUES", "(");

  /** What follows when "topic" is merely the name of a table. */
  private static final Set<String> AFTER_TABLE_NAME =
      Set.of("SELECT", "VALUES", "PARTITION", "WITH", "TABLE", "(", ".");

  private Routing() {}

  static boolean isOwn(List<Token> firstTokens) {
    List<String> words =
        firstTokens.stream().map(token -> token.getText().toUpperCase(Locale.ROOT)).toList();
    if (isInsertOfData(words)) {
      return true;
    }
    if (startsWith(words, INSERT_INTO_TOPIC)) {
      return words.size() > 3
          && !AFTER_TABLE_NAME.contains(words.get(3))
          && !words.get(3).startsWith("/*+");
    }
    if (startsWith(words, List.of("DESCRIBE", "TOPIC"))) {
      // Without a name after it, "topic" is the name of a table.
      return words.size() > 2 && !words.get(2).equals(".");
    }
    return OWN_STARTS.stream().anyMatch(start -> startsWith(words, start));
  }

  /** YDB's way to write a message. Flink SQL has no strings in double quotes or at signs. */
  private static boolean isInsertOfData(List<String> words) {
    int columns = Collections.indexOfSubList(words, DATA_VALUES);
    int value = columns + DATA_VALUES.size();
    return startsWith(words, List.of("INSERT", "INTO"))
        && columns > 0
        && value < words.size()
        && words.get(value).matches("(?s)[\"@].*");
  }

  /** Whether two tokens in a row make the SELECT that holds them StreamQ's own. */
  static boolean isOwnSelect(Token first, Token second) {
    return (Tokens.is(first, "FROM") && second.getText().equals(Quoting.name(Script.QUERIES_VIEW)))
        || (Tokens.is(first, "WITH") && Tokens.is(second, "("));
  }

  private static boolean startsWith(List<String> words, List<String> start) {
    return words.size() >= start.size() && words.subList(0, start.size()).equals(start);
  }
}
