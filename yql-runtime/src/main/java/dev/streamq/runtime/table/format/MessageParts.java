package dev.streamq.runtime.table.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.streamq.connector.table.FormatHook;
import dev.streamq.runtime.format.CsvPadding;
import dev.streamq.runtime.format.MessageText;
import dev.streamq.runtime.format.json.ConnectJson;
import dev.streamq.runtime.format.json.JsonObjects;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonText;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.flink.table.types.logical.RowType;

/**
 * Cuts a message into its rows. Flink's text formats would read the first, and drop the others
 * without a word.
 */
sealed interface MessageParts extends Serializable {
  /** The function cuts messages for a table with those columns. */
  Function<byte[], List<byte[]>> cutter(RowType columns);

  /**
   * Change events that follow one another, or stand in an array. Each is made plain.
   *
   * @param wrapped whether Flink's format expects Kafka Connect's wrapper
   */
  record Json(boolean wrapped) implements MessageParts {
    /** Where the formats have their rows. */
    private static final List<String> ROWS = List.of("before", "after", "data", "old");

    @Override
    public Function<byte[], List<byte[]>> cutter(RowType columns) {
      // Tables that ask for the wrapper have always got a STRING as it is written.
      Type row = TableShapes.ofJson(columns, !wrapped);
      Type event = Type.struct(ROWS, Collections.nCopies(ROWS.size(), row));
      return message -> {
        List<byte[]> events = new ArrayList<>(1);
        JsonObjects.forEachValue(
            MessageText.asJson(message),
            in -> {
              JsonObjects.requireObject(in);
              plain(JsonText.tree(in), event).ifPresent(events::add);
            });
        return events;
      };
    }

    private Optional<byte[]> plain(JsonNode given, Type event) {
      boolean isWrapper = ConnectJson.isWrapper(given);
      JsonNode schema =
          isWrapper ? given.path(ConnectJson.SCHEMA) : JsonNodeFactory.instance.nullNode();
      JsonNode payload =
          ConnectJson.plain(isWrapper ? given.path(ConnectJson.PAYLOAD) : given, schema, event);
      JsonNode whole =
          wrapped
              ? JsonNodeFactory.instance
                  .objectNode()
                  .setAll(Map.of(ConnectJson.SCHEMA, schema, ConnectJson.PAYLOAD, payload))
              : payload;
      return payload.isNull() ? Optional.empty() : Optional.of(JsonText.asWritten(whole));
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
    public Function<byte[], List<byte[]>> cutter(RowType columns) {
      // Only a number or a time shows that the spaces after separators are not data.
      if (quote != '"'
          || columns.getChildren().stream()
              .skip(1)
              .allMatch(type -> ColumnText.parser(type) == null)) {
        return message -> lines(MessageText.asUtf8(message));
      }
      CsvPadding padding = new CsvPadding(Texts.raw(Texts.bytes(Character.toString(delimiter))));
      return message ->
          lines(Texts.fromRaw(padding.removeFrom(Texts.raw(MessageText.asUtf8(message)))));
    }

    private List<byte[]> lines(byte[] bytes) {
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
