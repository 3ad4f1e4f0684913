package dev.streamq.job.flinksql;

import dev.streamq.connector.failure.FailureException;
import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.api.internal.TableResultInternal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * A SELECT in Flink SQL that runs as a job of its own, over what its topics hold or over what
 * arrives in them.
 */
public final class FlinkSqlPreview implements AutoCloseable {
  /** What it reads, and how. */
  public enum Mode {
    STORED,
    /** The stored messages in a batch job, since a streaming job gives its rows in any order. */
    SORTED,
    FOLLOWED;

    /** Adds to an error of Flink's planner what the user cannot know. */
    StreamQException explain(StreamQException refusal) {
      return this == SORTED
          ? new StreamQException(
              refusal.code(),
              refusal.getMessage()
                  + "\nA preview with ORDER BY runs as a batch job, which cannot do all that a streaming one can.",
              refusal)
          : refusal;
    }
  }

  /** One row of the changelog. */
  public record Change(RowKind kind, List<@Nullable Object> values) {}

  private final TableInternals internals;
  private final Table table;
  private final Set<String> topics;
  private final Mode mode;
  private @Nullable CloseableIterator<RowData> rows;

  FlinkSqlPreview(TableInternals internals, Table table, Set<String> topics, Mode mode) {
    this.internals = internals;
    this.table = table;
    this.topics = topics;
    this.mode = mode;
  }

  /** The topics that it reads. */
  public Set<String> topics() {
    return topics;
  }

  public List<String> columns() {
    return table.getResolvedSchema().getColumnNames();
  }

  /** Long, Double or Boolean, and String for a column of any other type. */
  public Class<?> classOf(int column) {
    return switch (typeOf(column).getTypeRoot()) {
      case TINYINT, SMALLINT, INTEGER, BIGINT -> Long.class;
      case DOUBLE -> Double.class;
      case BOOLEAN -> Boolean.class;
      default -> String.class;
    };
  }

  /**
   * Submits the job, and returns what gives its changes to a consumer. That waits for each row, and
   * is not ended by an interrupt, but by {@link #close}.
   */
  public Consumer<Consumer<Change>> start() {
    TableResultInternal result = execute();
    CloseableIterator<RowData> started = result.collectInternal();
    rows = started;
    List<RowData.FieldGetter> getters =
        IntStream.range(0, columns().size())
            .mapToObj(i -> RowData.createFieldGetter(typeOf(i), i))
            .toList();
    String jobId = result.getJobClient().orElseThrow().getJobID().toHexString();
    return out -> {
      try {
        started.forEachRemaining(
            row ->
                out.accept(
                    change(row, getters, result.getRowDataToStringConverter().convert(row))));
      } catch (RuntimeException e) {
        throw FailureException.findIn(ExceptionUtils.stringifyException(e), jobId)
            .<RuntimeException>map(failure -> StreamQException.invalid(failure.message()))
            .orElse(e);
      }
    };
  }

  private TableResultInternal execute() {
    try {
      return (TableResultInternal) table.execute();
    } catch (TableException e) {
      throw mode.explain(
          new StreamQException(StreamQException.Code.INVALID, Failures.describe(e), e));
    }
  }

  private Change change(RowData row, List<RowData.FieldGetter> getters, String[] texts) {
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 0; i < texts.length; i++) {
      Object value = getters.get(i).getFieldOrNull(row);
      if (value instanceof Number number && classOf(i) == Long.class) {
        values.add(number.longValue());
      } else {
        values.add(value != null && classOf(i) == String.class ? texts[i] : value);
      }
    }
    return new Change(row.getRowKind(), values);
  }

  private LogicalType typeOf(int column) {
    return table.getResolvedSchema().getColumns().get(column).getDataType().getLogicalType();
  }

  /** Cancels the job. */
  @Override
  public void close() {
    org.apache.flink.util.IOUtils.closeQuietly(rows);
    internals.close();
  }
}
