package dev.streamq.yql.parser;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Statement;
import dev.streamq.yql.parser.grammar.StreamQLexer;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.Optional;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;

/** The way in to the parser. */
public final class Script {
  /** In characters. */
  public static final int MAX_LENGTH = 4 << 20;

  /** A SELECT from this name is StreamQ's own, and is YQL. */
  public static final String QUERIES_VIEW = ".sys/streaming_queries";

  private Script() {}

  public static List<ScriptStatement> split(String script) {
    requireLength(script.length());
    return new StatementScanner(script.startsWith("\uFEFF") ? script.substring(1) : script)
        .scanAll();
  }

  /** Whether the text starts with one of StreamQ's statements, and not with one for Flink. */
  public static boolean isOwn(String text) {
    return new StatementScanner(text.substring(0, Math.min(text.length(), MAX_LENGTH)))
        .startsWithOwn();
  }

  /** For a statement of Flink's: throws if it is nested deeper than Flink's parser can follow. */
  public static void requireShallow(String text) {
    new StatementScanner(text.substring(0, Math.min(text.length(), MAX_LENGTH))).requireShallow();
  }

  /** Parses a text that {@link #isOwn}. */
  public static Statement parse(String text) {
    List<ScriptStatement> statements = split(text);
    Statement first = statements.get(0).parse();
    if (statements.size() > 1) {
      throw StreamQException.at(
          StreamQException.Code.SYNTAX,
          statements.get(1).position(),
          "A second statement starts here. Send one statement at a time.");
    }
    return first;
  }

  /** Reads a script in UTF-8, or in UTF-16 with a byte order mark. */
  public static String read(InputStream in) throws IOException {
    byte[] bytes = in.readNBytes(4 * MAX_LENGTH + 1);
    requireLength((bytes.length + 3) / 4);
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(Texts.asUtf8(bytes))).toString();
      // UTF-16 without a mark is valid UTF-8, with a NUL beside its first letter.
      if (text.chars().limit(2).anyMatch(character -> character == 0)) {
        throw new CharacterCodingException();
      }
      // Line ends inside strings must not depend on the editor either.
      return text.replace("\r\n", "\n").replace('\r', '\n');
    } catch (CharacterCodingException e) {
      throw new StreamQException(
          StreamQException.Code.INVALID,
          "The script is not UTF-8 text, nor UTF-16 with a byte order mark. Save it as UTF-8.",
          e);
    }
  }

  private static void requireLength(int length) {
    if (length > MAX_LENGTH) {
      throw StreamQException.invalid(
          "The text is longer than the limit of " + MAX_LENGTH + " characters. Split it.");
    }
  }

  /** The type that the text spells, or empty. */
  public static Optional<Type> type(String text) {
    List<Token> tokens = List.copyOf(new StreamQLexer(CharStreams.fromString(text)).getAllTokens());
    try {
      return tokens.isEmpty()
          ? Optional.empty()
          : Optional.of(TypeBuilder.type(ScriptStatement.parserOf(tokens).onlyType().type()));
    } catch (StreamQException e) {
      return Optional.empty();
    }
  }
}
