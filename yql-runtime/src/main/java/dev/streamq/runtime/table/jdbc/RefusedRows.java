package dev.streamq.runtime.table.jdbc;

import dev.streamq.yql.value.row.Row;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Where a sink that writes in batches reports the rows that its target will never take. */
public interface RefusedRows {
  /** An operator that needs one before it is opened. */
  interface Reporter {
    void reportTo(RefusedRows refused);
  }

  /** The origin of the row that is arriving, if it has one. */
  @Nullable Row current();

  /** Throws if the query is to fail. */
  void refuse(RowData row, @Nullable Row origin, String reason);
}
