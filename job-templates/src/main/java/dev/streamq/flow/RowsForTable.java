package dev.streamq.flow;

import static java.util.Objects.requireNonNull;

import dev.streamq.plan.Operation;
import dev.streamq.row.Row;
import dev.streamq.table.TableValues;
import dev.streamq.table.Tables;
import dev.streamq.value.BadValueException;
import java.util.function.Function;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Converts rows for a catalog table's sink. */
public final class RowsForTable extends RichMapFunction<Row, RowData> {
  private static final long serialVersionUID = 1L;

  private final Task task;
  private transient @Nullable Function<@Nullable Object[], RowData> conversion;
  private transient @Nullable String doing;

  public RowsForTable(Task task) {
    this.task = task;
  }

  @Override
  public void open(OpenContext context) {
    Operation.WriteTable write = (Operation.WriteTable) task.operation();
    conversion = TableValues.toRow(Tables.rowType(write.table()), write.types());
    doing = "write to the table " + write.table().name();
  }

  @Override
  public RowData map(Row row) {
    try {
      return requireNonNull(conversion).apply(row.values());
    } catch (BadValueException e) {
      throw task.failure(requireNonNull(doing), row, e);
    }
  }
}
