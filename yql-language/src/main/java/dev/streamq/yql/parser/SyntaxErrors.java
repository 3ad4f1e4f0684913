package dev.streamq.yql.parser;

import static java.util.stream.Collectors.joining;

import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.parser.grammar.StreamQLexer;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.NoViableAltException;
import org.antlr.v4.runtime.Parser;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Recognizer;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.IntervalSet;
import org.jspecify.annotations.Nullable;

/** Turns the parser's first complaint into an error with a position and a remedy. */
final class SyntaxErrors extends BaseErrorListener {
  private static final int MAX_QUOTED = 40;

  private static final int MAX_EXPECTED = 6;
  private static final String YQL_FORM =
      "Between DO BEGIN and END DO go PRAGMA ..., $name = ... and INSERT INTO topic SELECT ..., with semicolons between."
          + " Flink SQL goes in a body without DO BEGIN: AS INSERT INTO table SELECT ...";

  private static final String TEST_FORM =
      "Write: TEST \"title\" ON query AS DO BEGIN ... END DO, with semicolons between these: INSERT INTO {TOPIC | TABLE} name VALUES (\"...\"), ...;"
          + " WAIT \"PT1M\"; ASSERT {TOPIC | TABLE} name {VALUES (\"...\"), ... | EMPTY}; ASSERT EVENTS kind count; ASSERT FAILED [\"text\"]";
  private static final List<String> FORMS =
      List.of(
          "CREATE STREAMING QUERY [IF NOT EXISTS] name [WITH (option = value, ...)] AS {DO BEGIN ... END DO | INSERT INTO ...}",
          "CREATE OR REPLACE STREAMING QUERY name [WITH (option = value, ...)] AS {DO BEGIN ... END DO | INSERT INTO ...}",
          "ALTER STREAMING QUERY [IF EXISTS] name {[SET (option = value, ...)] [AS body] | SKIP BAD RECORD | CANCEL CHANGE | RENAME TO name | REDRIVE DEAD LETTERS}",
          "EXPLAIN CREATE [OR REPLACE] STREAMING QUERY name [WITH (option = value, ...)] AS body",
          "EXPLAIN ALTER STREAMING QUERY name [SET (option = value, ...)] [AS body]",
          "DROP STREAMING QUERY [IF EXISTS] name",
          "SHOW STREAMING {QUERIES [LIKE 'pattern'] | QUERY EVENTS name | QUERY CHECKPOINTS name | QUERY STATE name [WHERE condition] [LIMIT n]}",
          "SHOW CREATE STREAMING QUERY name [REVISION n]",
          "DESCRIBE STREAMING QUERY name",
          "CREATE EXTERNAL DATA SOURCE [IF NOT EXISTS] name WITH (SOURCE_TYPE = \"Kafka\", LOCATION = \"host:port\")",
          "ALTER EXTERNAL DATA SOURCE name SET (option = value, ...)",
          "DROP EXTERNAL DATA SOURCE [IF EXISTS] name",
          "SHOW EXTERNAL DATA SOURCES",
          "CREATE TOPIC [IF NOT EXISTS] [source.]name [WITH (option = value, ...)]",
          "ALTER TOPIC [source.]name SET (option = value, ...)",
          "DROP TOPIC [IF EXISTS] [source.]name",
          "SHOW TOPICS [FROM source]",
          "INSERT INTO TOPIC [source.]name VALUES (\"message\"), ...",
          "PREVIEW SELECT column [AS name], ... FROM [source.]topic [WITH (...)] [WHERE ...] [ORDER BY ...] [LIMIT n]");

  private final List<Token> tokens;

  SyntaxErrors(List<Token> tokens) {
    this.tokens = tokens;
  }

  /** Null unless the token is a character that a word processor or a web page puts for another. */
  static @Nullable StreamQException lookAlike(Token token) {
    if (token.getType() != StreamQLexer.OTHER) {
      return null;
    }
    int character = token.getText().codePointAt(0);
    String problem;
    if ("“”„‘’‚«»".indexOf(character) >= 0) {
      problem = token.getText() + " is a curly quote. Write a straight one.";
    } else if (Character.isSpaceChar(character) || character == '\u200B') {
      problem =
          "Here is a non-breaking space, or another unusual one (U+%04X). Write a plain space."
              .formatted(character);
    } else {
      return null;
    }
    return StreamQException.at(StreamQException.Code.SYNTAX, Tokens.position(token), problem);
  }

  /** For a block that is still open where the next statement begins. */
  static StreamQException unclosed(Token block, Token next) {
    return StreamQException.at(
        StreamQException.Code.SYNTAX,
        Tokens.position(block),
        "The block that starts here has no END DO before the statement at line "
            + next.getLine()
            + ". Add it.");
  }

  /**
   * Flink's SQL client reads on to the next semicolon when an error has exactly the quoted words.
   */
  static StreamQException unfinished(Token opening, String inside) {
    return StreamQException.at(
        StreamQException.Code.UNFINISHED,
        Tokens.position(opening),
        "Encountered \"<EOF>\" inside " + inside);
  }

  @Override
  public void syntaxError(
      Recognizer<?, ?> recognizer,
      Object offending,
      int line,
      int column,
      String message,
      @Nullable RecognitionException cause) {
    Token found = (Token) offending;
    Parser parser = (Parser) recognizer;
    if (isInBlock(found)
        || Set.of(StreamQLexer.PREVIEW, StreamQLexer.SELECT).contains(tokens.get(0).getType())) {
      Unsupported.near(tokens, found.getTokenIndex())
          .ifPresent(
              refusal -> {
                throw refusal;
              });
    }
    // After a failed prediction the parser stands where the alternatives began, not at the error.
    String expected =
        cause instanceof NoViableAltException failure && !failure.getStartToken().equals(found)
            ? ""
            : expected(parser.getExpectedTokens());
    throw StreamQException.at(
        StreamQException.Code.SYNTAX,
        Tokens.position(found),
        "Unexpected " + quote(found) + expected + ". " + remedy(found));
  }

  private static String quote(Token token) {
    if (token.getType() == Token.EOF) {
      return "end of statement";
    }
    String text = token.getText().lines().findFirst().orElse("");
    return "'" + (text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "…" : text) + "'";
  }

  private static String expected(IntervalSet types) {
    boolean name = types.contains(StreamQLexer.WORD);
    List<String> others =
        types.toList().stream()
            // Where a name may stand, so may most keywords; listing them would bury the rest.
            .filter(type -> !name || type < StreamQLexer.ALL || type > StreamQLexer.XOR)
            .map(SyntaxErrors::describe)
            .distinct()
            .toList();
    if (types.contains(StreamQLexer.TYPED_STRING)) {
      return "; expected a value";
    }
    return others.size() > MAX_EXPECTED ? "" : "; expected " + String.join(" or ", others);
  }

  private static String describe(int type) {
    return switch (type) {
      case Token.EOF -> "the end of the statement";
      case StreamQLexer.WORD, StreamQLexer.QUOTED_NAME -> "a name";
      case StreamQLexer.STRING -> "a string";
      case StreamQLexer.NUMBER, StreamQLexer.REAL, StreamQLexer.MINUS -> "a number";
      case StreamQLexer.VARIABLE -> "a $name";
      case StreamQLexer.FLINK_BODY -> "INSERT or EXECUTE STATEMENT SET";
      default -> StreamQLexer.VOCABULARY.getDisplayName(type);
    };
  }

  private String remedy(Token found) {

    if (Tokens.is(found, "-")) {
      return "A name with a hyphen goes in back quotes, as in `my-topic`.";
    }
    if (isTest()) {
      return TEST_FORM;
    }
    if (isInBlock(found)) {
      return YQL_FORM;
    }
    if (Tokens.is(tokens.get(0), "SELECT")) {
      return "Write, in YQL: SELECT column, ... FROM "
          + Quoting.name(Script.QUERIES_VIEW)
          + " [WHERE ...] [ORDER BY ...] [LIMIT n]";
    }
    String start =
        tokens.stream().limit(2).map(Token::getText).collect(joining(" ")).toUpperCase(Locale.ROOT);
    return "Write: "
        + FORMS.stream()
            .filter(form -> form.startsWith(start))
            .findFirst()
            .orElse(FORMS.get(FORMS.size() - 1));
  }

  private boolean isTest() {
    return tokens.get(0).getType() == StreamQLexer.TEST;
  }

  private boolean isInBlock(Token found) {
    return !isTest()
        && tokens.stream()
            .limit(found.getTokenIndex())
            .anyMatch(token -> token.getType() == StreamQLexer.BEGIN);
  }
}
