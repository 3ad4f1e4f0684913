package dev.streamq.connector.table;

import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;

/** Lets whoever builds the job put its own reader or writer in the place of a table's format. */
public interface FormatHook {
  /** Leaves every format as Flink has it. */
  FormatHook NONE = new FormatHook() {};

  /**
   * A table's choice of format, with the format's options under their own names, such as {@code
   * ignore-parse-errors}.
   */
  record Choice(String identifier, Map<String, String> options, boolean isKey) {}

  /**
   * Whether it reads and writes that format, and checks its options, without one of Flink's on the
   * class path.
   */
  default boolean provides(String identifier) {
    return false;
  }

  /** Empty to leave the format to Flink. */
  default Optional<DecodingFormat<DeserializationSchema<RowData>>> decoding(
      Choice format, DynamicTableFactory.Context table) {
    return Optional.empty();
  }

  /**
   * Empty to leave the format to Flink. It is asked about keys only for a format that it provides,
   * since other bytes would be another key.
   */
  default Optional<EncodingFormat<SerializationSchema<RowData>>> encoding(
      Choice format, DynamicTableFactory.Context table) {
    return Optional.empty();
  }
}
