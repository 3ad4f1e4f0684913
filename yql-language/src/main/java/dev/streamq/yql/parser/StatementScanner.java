package dev.streamq.yql.parser;

import dev.streamq.error.StreamQException;
import dev.streamq.yql.parser.grammar.StreamQLexer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.antlr.v4.runtime.CharStream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;
import org.jspecify.annotations.Nullable;

/**
 * Finds where each statement ends. The two languages escape quotes differently, so the scanner
 * first decides whose text it is in and then sets the lexer's mode.
 */
final class StatementScanner {
  private static final Set<String> FLINK_BODY_STARTS = Set.of("INSERT", "EXECUTE");

  private final CharStream input;
  private final StreamQLexer lexer;
  private @Nullable StreamQException unfinished;
  private @Nullable StreamQException mistake;
  private boolean terminated;

  StatementScanner(String script) {
    input = CharStreams.fromString(script);
    lexer = new StreamQLexer(input);
  }

  boolean startsWithOwn() {
    return isOwn(peek());
  }

  /** Up to {@code count} tokens, as Flink would see them. */
  List<String> firstWords(int count) {
    return flinkTokens().limit(count).map(Token::getText).toList();
  }

  void requireShallow() {
    StreamQException excess = Nesting.excessInFlinkSql(flinkTokens().toList());
    if (excess != null) {
      throw excess;
    }
  }

  Stream<Token> flinkTokens() {
    lexer.mode(StreamQLexer.FLINK);
    return Stream.generate(lexer::nextToken).takeWhile(token -> token.getType() != Token.EOF);
  }

  List<ScriptStatement> scanAll() {
    List<ScriptStatement> statements = new ArrayList<>();
    for (List<Token> start = peek(); !start.isEmpty(); start = peek()) {
      boolean own = isOwn(start);
      mistake = null;
      List<Token> tokens = own ? scanOwn() : List.of(scanFlink());
      statements.add(
          new ScriptStatement(
              input.getText(
                  Interval.of(
                      start.get(0).getStartIndex(), tokens.get(tokens.size() - 1).getStopIndex())),
              Tokens.position(start.get(0)),
              own ? tokens : List.of(),
              terminated,
              mistake == null ? unfinished : mistake));
    }
    return statements;
  }

  /** Leaves the lexer at the statement's start. */
  private boolean isOwn(List<Token> start) {
    if (start.isEmpty() || !Tokens.is(start.get(0), "SELECT")) {
      return Routing.isOwn(start);
    }
    boolean isOwn = false;
    lexer.mode(StreamQLexer.FLINK);
    Token previous = lexer.nextToken();
    int braces = 0;
    while (!isOwn
        && previous.getType() != Token.EOF
        && (previous.getType() != StreamQLexer.SEMICOLON || braces > 0)) {
      Token token = lexer.nextToken();
      braces += Tokens.is(token, "{") ? 1 : 0;
      braces -= Tokens.is(token, "}") ? 1 : 0;
      isOwn = Routing.isOwnSelect(previous, token);
      previous = token;
    }
    rewindTo(start.get(0));
    return isOwn;
  }

  /** The first tokens of the next statement, at whose start the lexer is left. */
  private List<Token> peek() {
    lexer.mode(StreamQLexer.FLINK);
    Token token = lexer.nextToken();
    while (token.getType() == StreamQLexer.SEMICOLON
        || token.getType() == StreamQLexer.FLINK_HINT) {
      token = lexer.nextToken();
    }
    List<Token> tokens = new ArrayList<>();
    while (tokens.size() < Routing.LOOKAHEAD
        && token.getType() != Token.EOF
        && token.getType() != StreamQLexer.SEMICOLON) {
      tokens.add(token);
      token = lexer.nextToken();
    }
    if (!tokens.isEmpty()) {
      rewindTo(tokens.get(0));
    }
    return tokens;
  }

  private List<Token> scanOwn() {
    lexer.mode(StreamQLexer.DEFAULT_MODE);
    List<Token> tokens = new ArrayList<>();
    Deque<Token> blocks = new ArrayDeque<>();
    // A lambda's braces hold semicolons too. Within a block that makes no difference.
    Deque<Token> braces = new ArrayDeque<>();
    for (Token token = lexer.nextToken();
        blocks.isEmpty()
            ? !endsStatement(token, braces.peek(), "}", tokens)
            : !endsStatement(token, blocks.peek(), "END DO", tokens);
        token = lexer.nextToken()) {
      Token block = blocks.peek();
      if (block == null && startsFlinkBody(tokens, token)) {
        rewindTo(token);
        tokens.add(scanFlink());
        break;
      }
      if (block != null
          && mistake == null
          && follows(tokens, ";")
          && (Tokens.is(token, "CREATE") || Tokens.is(token, "TEST"))) {
        mistake = SyntaxErrors.unclosed(block, token);
      }
      if (follows(tokens, "DO") && Tokens.is(token, "BEGIN")) {
        blocks.push(tokens.get(tokens.size() - 1));
      } else if (follows(tokens, "END") && Tokens.is(token, "DO")) {
        blocks.poll();
      } else if (block == null) {
        track(token, braces);
      }
      tokens.add(token);
    }
    return tokens;
  }

  private static boolean startsFlinkBody(List<Token> before, Token token) {
    if (before.size() == 1 && follows(before, "PREVIEW")) {
      return Tokens.is(token, "INSERT");
    }
    return follows(before, "AS")
        && FLINK_BODY_STARTS.contains(token.getText().toUpperCase(Locale.ROOT));
  }

  private static void track(Token token, Deque<Token> braces) {
    if (token.getType() == StreamQLexer.OPEN_BRACE) {
      braces.push(token);
    } else if (token.getType() == StreamQLexer.CLOSE_BRACE) {
      braces.poll();
    }
  }

  /** Scans a statement of Flink's, and returns it as one token. */
  private Token scanFlink() {
    lexer.mode(StreamQLexer.FLINK);
    List<Token> tokens = new ArrayList<>();
    Token block = null;
    for (Token token = lexer.nextToken();
        !endsStatement(token, block, "; END", tokens);
        token = lexer.nextToken()) {
      if (follows(tokens, "SET") && Tokens.is(token, "BEGIN")) {
        block = token;
      } else if ((follows(tokens, ";") || follows(tokens, "BEGIN")) && Tokens.is(token, "END")) {
        block = null;
      }
      tokens.add(token);
    }
    mistake = mistake == null ? Nesting.excessInFlinkSql(tokens) : mistake;
    CommonToken whole = new CommonToken(tokens.get(0));
    whole.setType(StreamQLexer.FLINK_BODY);
    whole.setStopIndex(tokens.get(tokens.size() - 1).getStopIndex());
    return whole;
  }

  private boolean endsStatement(
      Token token, @Nullable Token block, String blockEnd, List<Token> tokens) {
    terminated = token.getType() == StreamQLexer.SEMICOLON;
    mistake = mistake == null ? SyntaxErrors.lookAlike(token) : mistake;
    if (token.getType() == StreamQLexer.UNCLOSED) {
      unfinished =
          SyntaxErrors.unfinished(token, "the " + token.getText() + " that opens here. Close it.");
      CommonToken rest = new CommonToken(token);
      rest.setStopIndex(input.size() - 1);
      tokens.add(rest);
      input.seek(input.size());
      return true;
    }
    if (token.getType() == Token.EOF && block != null) {
      unfinished =
          SyntaxErrors.unfinished(
              block, "the block that starts here. Close it with \"" + blockEnd + "\".");
    }
    return token.getType() == Token.EOF || (terminated && block == null);
  }

  private static boolean follows(List<Token> tokens, String text) {
    return !tokens.isEmpty() && Tokens.is(tokens.get(tokens.size() - 1), text);
  }

  private void rewindTo(Token token) {
    lexer.reset();
    input.seek(token.getStartIndex());
    lexer.setLine(token.getLine());
    lexer.setCharPositionInLine(token.getCharPositionInLine());
  }
}
