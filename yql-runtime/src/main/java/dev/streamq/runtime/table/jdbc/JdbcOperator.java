package dev.streamq.runtime.table.jdbc;

import static java.util.Objects.requireNonNull;

import dev.streamq.runtime.row.SerializableJson;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.row.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows to a JDBC table in batches. The connector's own sink cannot say which row of a batch
 * the database refused, nor go on without it.
 */
public final class JdbcOperator extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData>, BoundedOneInput, RefusedRows.Reporter {
  private static final long serialVersionUID = 1L;
  private static final String MAX_ROWS = "sink.buffer-flush.max-rows";
  private static final String INTERVAL = "sink.buffer-flush.interval";

  private record Waiting(RowData row, @Nullable Row origin) {}

  private final SerializableJson<StoredTable> table;
  private final TypeInformation<RowData> type;
  private final int maxRows;
  private final long intervalMillis;
  private transient @Nullable RefusedRows refused;
  private transient @Nullable UnaryOperator<RowData> keep;
  private transient @Nullable JdbcWrites database;
  private transient @Nullable List<Waiting> batch;

  public JdbcOperator(StoredTable table, TypeInformation<RowData> type) {
    this.table = SerializableJson.of(table, StoredTable.class);
    this.type = type;
    this.maxRows = Integer.parseInt(table.options().getOrDefault(MAX_ROWS, "100").strip());
    this.intervalMillis =
        TimeUtils.parseDuration(table.options().getOrDefault(INTERVAL, "1 s")).toMillis();
  }

  @Override
  public void reportTo(RefusedRows target) {
    refused = target;
  }

  @Override
  public void open() throws Exception {
    super.open();
    keep =
        getExecutionConfig().isObjectReuseEnabled()
            ? type.createSerializer(getExecutionConfig().getSerializerConfig())::copy
            : UnaryOperator.identity();
    batch = new ArrayList<>();
    database = new JdbcWrites(table.get(), getUserCodeClassloader(), JdbcConnection.PATIENCE);
    if (intervalMillis > 0) {
      var unused =
          getProcessingTimeService()
              .scheduleWithFixedDelay(now -> flush(), intervalMillis, intervalMillis);
    }
  }

  @Override
  public void processElement(StreamRecord<RowData> element) throws SQLException {
    requireNonNull(batch)
        .add(
            new Waiting(
                requireNonNull(keep).apply(element.getValue()), requireNonNull(refused).current()));
    if (batch.size() == maxRows) {
      flush();
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws SQLException {
    flush();
  }

  @Override
  public void endInput() throws SQLException {
    flush();
  }

  private void flush() throws SQLException {
    if (!requireNonNull(batch).isEmpty()) {
      write(batch);
      batch.clear();
    }
  }

  /** Splits a refused batch in halves until the bad row is found. */
  private void write(List<Waiting> rows) throws SQLException {
    try {
      requireNonNull(database).write(rows.stream().map(Waiting::row).toList());
    } catch (BadValueException e) {
      if (rows.size() == 1) {
        requireNonNull(refused)
            .refuse(rows.get(0).row(), rows.get(0).origin(), String.valueOf(e.getMessage()));
      } else {
        write(rows.subList(0, rows.size() / 2));
        write(rows.subList(rows.size() / 2, rows.size()));
      }
    }
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeQuietly(database);
    super.close();
  }
}
