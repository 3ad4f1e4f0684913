package dev.streamq.runtime.format;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonReader;
import dev.streamq.yql.value.json.QuickJsonReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** JSON values, one after another or in an array, a row each. */
final class JsonFormat implements RowFormat {
  private final JsonReader reader;
  private final boolean whole;
  private final @Nullable QuickJsonReader quick;

  /** Reads each JSON value as an object whose members are the columns. */
  JsonFormat(Type schema, BitSet used) {
    reader = new JsonReader(schema, JsonReader.Leniency.OF_MESSAGES, used::get);
    whole = false;
    quick = QuickJsonReader.canRead(schema) ? new QuickJsonReader(schema, used::get) : null;
  }

  /** Reads the whole text of each JSON value into a single column. */
  JsonFormat(Type column) {
    reader =
        new JsonReader(
            column.kind() == Kind.YSON ? Type.YSON : Type.JSON,
            JsonReader.Leniency.OF_MESSAGES,
            any -> true);
    whole = true;
    quick = null;
  }

  @Override
  public void decode(byte[] message, Consumer<@Nullable Object[]> rows) {
    List<@Nullable Object[]> found = new ArrayList<>(1);
    if (quick != null && quick.read(message, found)) {
      found.forEach(rows);
    } else {
      byte[] text = MessageText.asUtf8(message);
      JsonObjects.forEach(text, in -> rows.accept(row(in, text)));
    }
  }

  private @Nullable Object[] row(JsonParser in, byte[] text) throws IOException {
    if (whole) {
      return new Object[] {reader.read(in, text)};
    }
    JsonObjects.requireObject(in);
    return (Object[]) requireNonNull(reader.read(in, text));
  }
}
