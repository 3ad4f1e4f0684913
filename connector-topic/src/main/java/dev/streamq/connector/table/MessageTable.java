package dev.streamq.connector.table;

import dev.streamq.connector.config.ReadSettings;
import dev.streamq.connector.format.MessageDecoder;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;

/** The parts of a topic table's source, for a caller that builds the source itself. */
public interface MessageTable {
  ReadSettings settings();

  MessageDecoder<RowData> decoder(DynamicTableSource.Context context);
}
