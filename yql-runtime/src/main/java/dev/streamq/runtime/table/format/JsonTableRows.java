package dev.streamq.runtime.table.format;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.streamq.runtime.row.NoJobContext;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.json.JsonText;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/**
 * Converts single rows of a table to and from JSON, with times as in ISO 8601. Only one thread may
 * use it.
 */
public final class JsonTableRows {
  private final JsonRowReader reader;
  private final JsonRowWriter writer;
  private final List<String> columns;

  public JsonTableRows(RowType type) {
    this.columns = type.getFieldNames();
    this.reader =
        new JsonRowReader(type, type, TypeInformation.of(RowData.class), false, false, false);
    this.writer =
        new JsonRowWriter(
            type, new JsonRowWriter.Style(true, false, JsonRowWriter.NullKeys.FAIL, ""));
    reader.open(new NoJobContext(JsonTableRows.class.getClassLoader()));
  }

  /**
   * Throws {@link BadValueException} unless the text is one object, with no member that is no
   * column.
   */
  public RowData read(byte[] text) {
    try (JsonParser in = JsonText.messageParser(text)) {
      if (in.nextToken() != JsonToken.START_OBJECT) {
        throw new BadValueException("It is no JSON object");
      }
      for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
        if (!columns.contains(name)) {
          throw new BadValueException(
              "`" + name + "` is none of the columns " + String.join(", ", columns));
        }
        in.nextToken();
        in.skipChildren();
      }
      if (in.nextToken() != null) {
        throw new BadValueException("It holds several JSON values");
      }
    } catch (IOException e) {
      throw JsonText.invalid(e);
    }
    return requireNonNull(reader.deserialize(text));
  }

  public byte[] write(RowData row) {
    return writer.serialize(row);
  }
}
