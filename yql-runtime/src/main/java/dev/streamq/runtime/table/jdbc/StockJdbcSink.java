package dev.streamq.runtime.table.jdbc;

import dev.streamq.yql.plan.StoredTable;
import java.util.Optional;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.util.FunctionUtils;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.InputTypeConfigurable;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.runtime.state.StateSnapshotContextSynchronousImpl;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.functions.sink.legacy.RichSinkFunction;
import org.apache.flink.streaming.api.functions.sink.legacy.SinkFunction;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ParallelismProvider;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.legacy.SinkFunctionProvider;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The table sink of Flink's JDBC connector as the planner sees it, which writes with a {@link
 * JdbcOperator}.
 *
 * @param table null if that operator cannot write the table. The connector's own function then
 *     does, except that closing never throws. The original throws a failed write again when it is
 *     closed, so Flink would end the whole TaskManager whenever a database is down. No failure is
 *     lost: every checkpoint, and the end of input, flushes first.
 */
public record StockJdbcSink(DynamicTableSink stock, @Nullable StoredTable table)
    implements DynamicTableSink {
  private static final Logger LOG = LoggerFactory.getLogger(StockJdbcSink.class);

  @Override
  public DynamicTableSink.SinkRuntimeProvider getSinkRuntimeProvider(
      DynamicTableSink.Context context) {
    DynamicTableSink.SinkRuntimeProvider provider = stock.getSinkRuntimeProvider(context);
    if (table != null) {
      return new Own(table, ((ParallelismProvider) provider).getParallelism());
    }
    return provider instanceof SinkFunctionProvider function
        ? SinkFunctionProvider.of(
            new Quiet(function.createSinkFunction()), function.getParallelism().orElse(null))
        : provider;
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    return stock.getChangelogMode(requested);
  }

  @Override
  public DynamicTableSink copy() {
    return new StockJdbcSink(stock.copy(), table);
  }

  @Override
  public String asSummaryString() {
    return stock.asSummaryString();
  }

  private record Own(StoredTable table, Optional<Integer> getParallelism)
      implements DataStreamSinkProvider {
    @Override
    public DataStreamSink<?> consumeDataStream(ProviderContext uids, DataStream<RowData> rows) {
      int parallelism = getParallelism.orElse(rows.getParallelism());
      var writer =
          rows.transform(
                  "Sink: " + table.name(), rows.getType(), new JdbcOperator(table, rows.getType()))
              .setParallelism(parallelism);
      uids.generateUid("sink").ifPresent(writer::uid);
      // A job has only the operators that lead to a sink. This one gets no rows.
      return writer.sinkTo(new DiscardingSink<>()).name("End").setParallelism(parallelism);
    }
  }

  private static final class Quiet extends RichSinkFunction<RowData>
      implements CheckpointedFunction, InputTypeConfigurable {
    private static final long serialVersionUID = 1L;

    private final SinkFunction<RowData> function;

    Quiet(SinkFunction<RowData> function) {
      this.function = function;
    }

    @Override
    public void setInputType(TypeInformation<?> type, ExecutionConfig config) {
      if (function instanceof InputTypeConfigurable configurable) {
        configurable.setInputType(type, config);
      }
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      FunctionUtils.setFunctionRuntimeContext(function, getRuntimeContext());
      ((CheckpointedFunction) function).initializeState(context);
    }

    @Override
    public void open(OpenContext context) throws Exception {
      FunctionUtils.openFunction(function, context);
    }

    @Override
    public void invoke(RowData row, SinkFunction.Context context) throws Exception {
      function.invoke(row, context);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      ((CheckpointedFunction) function).snapshotState(context);
    }

    /** A snapshot is the only way to make it flush. It stores nothing. */
    @Override
    public void finish() throws Exception {
      snapshotState(new StateSnapshotContextSynchronousImpl(0, 0));
    }

    @Override
    public void close() {
      try {
        FunctionUtils.closeFunction(function);
      } catch (Exception e) {
        LOG.warn("The JDBC sink did not close cleanly", e);
      }
    }
  }
}
