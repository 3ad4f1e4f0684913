package dev.streamq.yql.parser;

import dev.streamq.error.DeepStack;
import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Statement;
import dev.streamq.yql.ast.TestCase;
import dev.streamq.yql.parser.grammar.StreamQLexer;
import dev.streamq.yql.parser.grammar.StreamQParser;
import dev.streamq.yql.value.Texts;
import java.util.List;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ListTokenSource;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.jspecify.annotations.Nullable;

/** One statement of a script, found but not yet parsed. */
public final class ScriptStatement {
  private static final int MAX_BYTES = 1 << 20;

  private final String text;
  private final SourcePosition position;
  private final List<Token> ownTokens;
  private final boolean terminated;
  private final @Nullable StreamQException unfinished;

  /** {@code ownTokens} is empty for a statement of Flink's. */
  ScriptStatement(
      String text,
      SourcePosition position,
      List<Token> ownTokens,
      boolean terminated,
      @Nullable StreamQException unfinished) {
    this.text = text;
    this.position = position;
    this.ownTokens = ownTokens;
    this.terminated = terminated;
    this.unfinished = unfinished;
  }

  /** From its first token to its last, without the semicolon. */
  public String text() {
    return text;
  }

  public SourcePosition position() {
    return position;
  }

  /** Whether a semicolon ends it, rather than the end of the script. */
  public boolean isTerminated() {
    return terminated;
  }

  /** Whether it is StreamQ's own. Any other statement is for Flink. */
  public boolean isOwn() {
    return !ownTokens.isEmpty();
  }

  /** Its first words, quoted names, strings and signs, as they are written. */
  public List<String> firstWords(int count) {
    return new StatementScanner(text).firstWords(count);
  }

  /**
   * Throws if a block, string or comment is left open, or it has a curly quote or an unusual space,
   * or its Flink SQL is nested too deeply.
   */
  public void requireFinished() {
    if (unfinished != null) {
      throw unfinished;
    }
  }

  boolean isFinished() {
    return unfinished == null;
  }

  /** Whether it is a TEST, which only {@code streamq test} runs. */
  public boolean isTest() {
    return isOwn() && ownTokens.get(0).getType() == StreamQLexer.TEST;
  }

  /** Parses a statement that {@link #isTest()}. */
  public TestCase parseTest() {
    StreamQParser parser = parser();
    return DeepStack.call(() -> new TestBuilder().test(parser.wholeTest()));
  }

  /** Parses a statement that {@link #isOwn()}. */
  public Statement parse() {
    if (isTest()) {
      throw StreamQException.invalid(
          position,
          "A TEST belongs in a file that holds only tests, and whose name ends in .test.sql. Run it with: streamq test FOLDER");
    }
    StreamQParser parser = parser();
    return DeepStack.call(() -> new AstBuilder().visit(parser.single().statement()));
  }

  /** Empty for a statement of Flink's. */
  List<Token> ownTokens() {
    return ownTokens;
  }

  private StreamQParser parser() {
    requireFinished();
    if (Texts.bytes(text).length > MAX_BYTES) {
      throw StreamQException.invalid(
          position, "The statement is longer than the limit of 1 MiB. Split it.");
    }
    return parserOf(ownTokens);
  }

  static StreamQParser parserOf(List<Token> tokens) {
    Nesting.check(tokens);
    StreamQParser parser =
        Nesting.guardedParser(new CommonTokenStream(new ListTokenSource(tokens)));
    // SLL prediction is enough for this grammar, and full LL prediction can take very long.
    parser.getInterpreter().setPredictionMode(PredictionMode.SLL);
    parser.removeErrorListeners();
    parser.addErrorListener(new SyntaxErrors(tokens));
    return parser;
  }
}
