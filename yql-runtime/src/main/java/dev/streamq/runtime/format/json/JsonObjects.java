package dev.streamq.runtime.format.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonText;
import java.io.IOException;
import java.util.Arrays;
import org.apache.flink.util.function.ThrowingConsumer;

/** Finds the rows in a JSON message. They follow one another, or stand in an array. */
public final class JsonObjects {
  private JsonObjects() {}

  /** Gets the parser at an object's first token, and must leave it at the last. */
  @FunctionalInterface
  public interface RowReader {
    void read(JsonParser in, byte[] source) throws IOException;
  }

  /**
   * Visits the objects of a message. One that is in Kafka Connect's wrapper is taken out of it, for
   * the {@code declared} Struct.
   */
  public static void forEachRow(byte[] text, Type declared, RowReader row) {
    forEachValue(
        text,
        in -> {
          requireObject(in);
          int start = (int) in.currentTokenLocation().getByteOffset();
          if (!ConnectJson.mayStartAt(text, start)) {
            row.read(in, text);
            return;
          }
          in.skipChildren();
          byte[] plain =
              ConnectJson.unwrapped(
                  Arrays.copyOfRange(
                      text, start, (int) in.currentTokenLocation().getByteOffset() + 1),
                  declared);
          try (JsonParser payload = JsonText.messageParser(plain)) {
            // A wrapper around null is how Connect writes a tombstone that has a schema.
            if (payload.nextToken() != JsonToken.VALUE_NULL) {
              requireObject(payload);
              row.read(payload, plain);
            }
          }
        });
  }

  /** {@code row} gets the parser at a value's first token, and must leave it at the last. */
  public static void forEachValue(byte[] text, ThrowingConsumer<JsonParser, IOException> row) {
    try (JsonParser in = JsonText.messageParser(text)) {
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
