package dev.streamq.runtime.row;

import static java.util.Objects.requireNonNull;

import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonSlots;
import dev.streamq.yql.value.json.QuickJsonReader;
import dev.streamq.yql.value.row.Row;
import org.jspecify.annotations.Nullable;

/**
 * Rows whose only value is the {@link JsonSlots} in which their columns stand. Such a row is valid
 * until its read decodes the next message, so the first step of the same task must consume it.
 */
public final class InPlaceRows {
  private InPlaceRows() {}

  /** The Struct of the scan's columns, or null if its rows are never left in place. */
  public static @Nullable Type typeOf(Operation.Scan scan) {
    Operation.Decoding decoding = scan.decoding();
    return decoding.format() == MessageFormat.JSON_EACH_ROW
            && decoding.key() == null
            && QuickJsonReader.canRead(decoding.schema())
        ? decoding.schema()
        : null;
  }

  public static boolean isInPlace(Row row) {
    return row.values().length == 1 && row.values()[0] instanceof JsonSlots;
  }

  /** The same row with its own values. */
  public static Row ordinary(Row row) {
    return isInPlace(row) ? row.with(((JsonSlots) requireNonNull(row.values()[0])).values()) : row;
  }
}
