package dev.streamq.runtime.format;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.json.JsonText;
import java.io.IOException;
import org.apache.flink.util.function.ThrowingConsumer;

/** Finds the rows in a JSON message. They follow one another, or stand in an array. */
public final class JsonObjects {
  private JsonObjects() {}

  /** {@code row} gets the parser at a value's first token, and must leave it at the last. */
  public static void forEach(byte[] text, ThrowingConsumer<JsonParser, IOException> row) {
    try (JsonParser in = JsonText.parser(text)) {
      for (JsonToken token = in.nextToken(); token != null; token = in.nextToken()) {
        if (token != JsonToken.START_ARRAY) {
          row.accept(in);
          continue;
        }
        while (in.nextToken() != JsonToken.END_ARRAY) {
          row.accept(in);
        }
      }
    } catch (IOException e) {
      throw JsonText.invalid(e);
    }
  }

  public static void requireObject(JsonParser in) throws IOException {
    JsonToken token = in.currentToken();
    if (token == JsonToken.START_OBJECT) {
      return;
    }
    in.skipChildren();
    if (token == JsonToken.VALUE_STRING && in.getText().startsWith("{")) {
      throw new BadValueException(
          "It holds a JSON object inside a JSON string. Make the producer encode it only once");
    }
    throw new BadValueException(
        "A row must be a JSON object, and this is "
            + (token.isScalarValue() ? Texts.quote(in.getText()) : "an array"));
  }
}
