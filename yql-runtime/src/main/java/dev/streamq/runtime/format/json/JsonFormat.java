package dev.streamq.runtime.format.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import dev.streamq.runtime.format.MessageText;
import dev.streamq.runtime.format.RowFormat;
import dev.streamq.runtime.format.ValueReader;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.TimeSpelling;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonReader;
import dev.streamq.yql.value.json.JsonSlots;
import dev.streamq.yql.value.json.JsonText;
import dev.streamq.yql.value.json.QuickJsonReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** JSON objects, one after another or in an array, a row each. */
public final class JsonFormat implements RowFormat {
  private final Type schema;
  private final JsonReader reader;
  private final @Nullable QuickJsonReader quick;
  private boolean readQuickly;

  public JsonFormat(Type schema, IntPredicate used, TimeSpelling times) {
    this.schema = schema;
    this.reader = new JsonReader(schema, JsonReader.Leniency.ofMessages(times), used);
    this.quick = QuickJsonReader.canRead(schema) ? new QuickJsonReader(schema, used, times) : null;
  }

  /** Reads the whole text of each JSON value into a single column. */
  public static RowFormat asText(Type column) {
    JsonReader reader =
        new JsonReader(
            column.kind() == Kind.YSON ? Type.YSON : Type.JSON,
            JsonReader.Leniency.ofMessages(TimeSpelling.ISO),
            any -> true);
    return (message, rows) -> {
      byte[] text = MessageText.asJson(message);
      JsonObjects.forEachValue(text, in -> rows.accept(new Object[] {reader.read(in, text)}));
    };
  }

  /** Reads a message that holds one value of any type, as a key does. */
  public static ValueReader single(Type type, IntPredicate used, TimeSpelling times) {
    if (type.kind() == Kind.STRUCT) {
      JsonFormat rows = new JsonFormat(type, used, times);
      return message -> {
        List<@Nullable Object[]> found = new ArrayList<>(1);
        rows.decode(message, found::add);
        if (found.size() > 1) {
          throw new BadValueException("It holds several JSON objects, where one is expected");
        }
        return found.isEmpty() ? null : found.get(0);
      };
    }
    JsonReader reader = new JsonReader(type, JsonReader.Leniency.ofMessages(times), any -> true);
    return message -> {
      byte[] text = ConnectJson.unwrapped(MessageText.asJson(message), type);
      try (JsonParser in = JsonText.messageParser(text)) {
        Object value = in.nextToken() == null ? null : reader.read(in, text);
        if (in.nextToken() != null) {
          throw new BadValueException("It holds several JSON values, where one is expected");
        }
        return value;
      } catch (IOException e) {
        throw JsonText.invalid(e);
      }
    };
  }

  @Override
  public void decode(byte[] message, Consumer<@Nullable Object[]> rows) {
    byte[] text = MessageText.asJson(message);
    List<@Nullable Object[]> found = new ArrayList<>(1);
    if (quick != null && !ConnectJson.mayStartAt(text, 0) && quick.read(text, found)) {
      readQuickly = true;
      found.forEach(rows);
    } else {
      JsonObjects.forEachRow(
          text,
          schema,
          (in, source) -> rows.accept((Object[]) requireNonNull(reader.read(in, source))));
    }
  }

  @Override
  public @Nullable JsonSlots slots() {
    return quick == null ? null : quick.slots();
  }

  @Override
  public boolean decodeInPlace(byte[] message) {
    boolean read = quick != null && !ConnectJson.mayStartAt(message, 0) && quick.readOne(message);
    readQuickly |= read;
    return read;
  }

  @Override
  public boolean hasMatched(@Nullable Object[] row) {
    return readQuickly || reader.hasMatched();
  }
}
