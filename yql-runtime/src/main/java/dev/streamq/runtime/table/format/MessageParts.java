package dev.streamq.runtime.table.format;

import dev.streamq.connector.table.FormatHook;
import dev.streamq.runtime.format.JsonObjects;
import dev.streamq.yql.value.Texts;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.text.StringEscapeUtils;

/**
 * Cuts a message into its rows. Flink's text formats would read the first, and drop the others
 * without a word.
 */
sealed interface MessageParts extends Serializable {
  List<byte[]> of(byte[] text);

  /** Values that follow one another, or stand in an array. */
  record Json() implements MessageParts {
    @Override
    public List<byte[]> of(byte[] text) {
      List<byte[]> objects = new ArrayList<>(1);
      JsonObjects.forEach(
          text,
          in -> {
            JsonObjects.requireObject(in);
            int start = (int) in.currentTokenLocation().getByteOffset();
            in.skipChildren();
            objects.add(
                Arrays.copyOfRange(
                    text, start, (int) in.currentTokenLocation().getByteOffset() + 1));
          });
      return objects;
    }
  }

  /**
   * The lines that are neither empty nor comments. A character that is not in use is {@link #NONE}.
   */
  record Csv(int delimiter, int quote, int escape, int comment) implements MessageParts {
    private static final int NONE = Integer.MIN_VALUE;

    boolean hasComments() {
      return comment != NONE;
    }

    static Csv of(FormatHook.Choice format) {
      Map<String, String> options = format.options();
      return new Csv(
          StringEscapeUtils.unescapeJava(options.getOrDefault("field-delimiter", ",")).charAt(0),
          TableFormats.isOn(format, "disable-quote-character")
              ? NONE
              : options.getOrDefault("quote-character", "\"").charAt(0),
          options.containsKey("escape-character")
              ? options.get("escape-character").charAt(0)
              : NONE,
          TableFormats.isOn(format, "allow-comments") ? '#' : NONE);
    }

    @Override
    public List<byte[]> of(byte[] bytes) {
      if (!ArrayUtils.contains(bytes, (byte) '\n')
          && !ArrayUtils.contains(bytes, (byte) '\r')
          && comment == NONE) {
        return bytes.length == 0 ? List.of() : List.of(bytes);
      }
      String text = Texts.string(bytes);
      List<byte[]> lines = new ArrayList<>();
      int start = 0;
      while (start < text.length()) {
        boolean isComment = text.charAt(start) == comment;
        int end = endOfLine(text, start, isComment);
        if (end > start && !isComment) {
          lines.add(Texts.bytes(text.substring(start, end)));
        }
        start = end + 1;
      }
      return lines;
    }

    /** A quote counts only at the start of a field, and in a field that started with one. */
    private int endOfLine(String text, int start, boolean isComment) {
      boolean inQuotes = false;
      boolean mayQuote = !isComment;
      int at = start;
      while (at < text.length()
          && (inQuotes || (text.charAt(at) != '\n' && text.charAt(at) != '\r'))) {
        char next = text.charAt(at);
        boolean isQuote = next == quote && mayQuote;
        inQuotes ^= isQuote;
        mayQuote = !isComment && (inQuotes || isQuote || next == delimiter);
        at += next == escape && !isQuote && !isComment ? 2 : 1;
      }
      return Math.min(at, text.length());
    }
  }
}
