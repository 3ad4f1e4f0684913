package dev.streamq.runtime.step.write;

import static java.util.Objects.requireNonNull;

import dev.streamq.runtime.guard.SinkGuard;
import dev.streamq.runtime.row.CurrentRow;
import dev.streamq.runtime.skip.Rejection;
import dev.streamq.runtime.skip.Rejector;
import dev.streamq.runtime.step.Task;
import dev.streamq.runtime.table.TableValues;
import dev.streamq.runtime.table.Tables;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.row.Row;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Converts rows for a catalog table's sink. */
public final class RowsForTable extends ProcessFunction<Row, RowData> implements CurrentRow.Setter {
  private static final long serialVersionUID = 1L;
  private static final RowData COMPLETE = new GenericRowData(1);
  private static final RowData PARTIAL =
      GenericRowData.of(
          new GenericMapData(
              Map.of(StringData.fromString(Row.PARTIAL_HEADER), Texts.bytes("true"))));

  private final Task task;
  private final Rejector rejector;
  private final boolean withHeaders;
  private transient @Nullable Function<@Nullable Object[], RowData> conversion;

  /** With {@code withHeaders}, each row ends in the headers of its message. */
  public RowsForTable(Task task, Rejector rejector, boolean withHeaders) {
    this.withHeaders = withHeaders;
    this.task = task;
    this.rejector = rejector;
  }

  @Override
  public void open(OpenContext context) {
    Operation.WriteTable write = (Operation.WriteTable) task.operation();
    conversion = TableValues.toRow(Tables.rowType(write.table()), write.types());
  }

  @Override
  public void processElement(
      Row row, ProcessFunction<Row, RowData>.Context context, Collector<RowData> out) {
    try {
      if (!row.replayed()) {
        RowData columns = requireNonNull(conversion).apply(row.values());
        CurrentRow.set(row);
        out.collect(
            withHeaders
                ? new JoinedRowData(columns, row.isPartial() ? PARTIAL : COMPLETE)
                : columns);
      }
    } catch (BadValueException e) {
      StoredTable table = ((Operation.WriteTable) task.operation()).table();
      context.output(
          Rejection.OUTPUT,
          rejector.failed(row, SinkGuard.doing(table.name()), String.valueOf(e.getMessage())));
    }
  }
}
