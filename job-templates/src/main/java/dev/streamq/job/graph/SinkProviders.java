package dev.streamq.job.graph;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.lang3.ClassUtils;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.connector.ParallelismProvider;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.OutputFormatProvider;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.sink.legacy.SinkFunctionProvider;
import org.apache.flink.table.data.RowData;

/**
 * Steps in between the planner and a table's sink of any connector, and leaves all that the planner
 * asks the sink as it is.
 */
final class SinkProviders {
  /** Ends a stream of rows. {@code stock} would end one in the connector's own sink. */
  @FunctionalInterface
  interface Ending {
    DataStreamSink<?> end(
        DataStream<RowData> rows,
        int parallelism,
        Function<DataStream<RowData>, DataStreamSink<?>> stock);
  }

  private SinkProviders() {}

  /** A proxy, because the planner finds a sink's abilities by the interfaces that it has. */
  static DynamicTableSink replacing(DynamicTableSink sink, Ending ending) {
    Class<?>[] abilities =
        ClassUtils.getAllInterfaces(sink.getClass()).stream()
            .filter(type -> Modifier.isPublic(type.getModifiers()))
            .toArray(Class<?>[]::new);
    return (DynamicTableSink)
        Proxy.newProxyInstance(
            sink.getClass().getClassLoader(),
            abilities,
            (proxy, method, arguments) -> {
              Object result;
              try {
                result = method.invoke(sink, arguments);
              } catch (InvocationTargetException e) {
                throw requireNonNull(e.getCause());
              }
              if (result instanceof DynamicTableSink copy) {
                return replacing(copy, ending);
              }
              return result instanceof DynamicTableSink.SinkRuntimeProvider stock
                  ? new Provider(stock, ending)
                  : result;
            });
  }

  private record Provider(DynamicTableSink.SinkRuntimeProvider stock, Ending ending)
      implements DataStreamSinkProvider {
    @Override
    public Optional<Integer> getParallelism() {
      return stock instanceof ParallelismProvider given ? given.getParallelism() : Optional.empty();
    }

    @Override
    public DataStreamSink<?> consumeDataStream(ProviderContext uids, DataStream<RowData> rows) {
      return ending.end(
          rows, getParallelism().orElse(rows.getParallelism()), given -> write(uids, given));
    }

    /** As the planner would, and under the same uid. */
    @SuppressWarnings("deprecation") // Connectors still give the older kinds of sink.
    private DataStreamSink<?> write(ProviderContext uids, DataStream<RowData> rows) {
      if (stock instanceof DataStreamSinkProvider own) {
        return own.consumeDataStream(uids, rows);
      }
      DataStreamSink<?> sink;
      if (stock instanceof SinkV2Provider provider) {
        sink = rows.sinkTo(provider.createSink());
      } else if (stock instanceof SinkFunctionProvider provider) {
        sink = rows.addSink(provider.createSinkFunction());
      } else {
        sink = rows.writeUsingOutputFormat(((OutputFormatProvider) stock).createOutputFormat());
      }
      uids.generateUid("sink").ifPresent(sink::uid);
      return sink.name(uids.getName()).setParallelism(rows.getParallelism());
    }
  }
}
