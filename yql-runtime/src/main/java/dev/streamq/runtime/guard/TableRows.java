package dev.streamq.runtime.guard;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.format.MessageDecoder;
import dev.streamq.connector.format.Outages;
import dev.streamq.connector.memory.MemoryCluster;
import dev.streamq.connector.table.ReadHook;
import dev.streamq.runtime.row.CurrentRow;
import dev.streamq.runtime.row.Origins;
import dev.streamq.runtime.row.RowInformation;
import dev.streamq.runtime.row.TimeCheck;
import dev.streamq.runtime.skip.Rejection;
import dev.streamq.runtime.skip.Rejector;
import dev.streamq.yql.value.row.Origin;
import dev.streamq.yql.value.row.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkGeneratorSupplier;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;
import org.apache.flink.util.clock.RelativeClock;
import org.apache.flink.util.clock.SystemClock;
import org.apache.flink.util.function.FunctionWithException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the messages of a Flink SQL table, and gives each row its origin and its event time. The
 * one value of each {@link Row} is the table's row, so {@link Unpack} must follow in the same task.
 */
public final class TableRows implements MessageDecoder<Row> {
  private static final long serialVersionUID = 1L;

  private final MessageDecoder<RowData> table;
  private final WatermarkStrategy<RowData> watermarks;
  private final @Nullable TableClock clock;
  private final Origins origins;
  private final Map<String, String> properties;
  private transient @Nullable FunctionWithException<RowData, @Nullable Long, Exception> expression;
  private transient @Nullable TimeCheck check;

  /**
   * {@code clock} is null for a table without a WATERMARK. {@code firstInput} is where its topics
   * begin in {@code topics}.
   */
  public TableRows(
      ReadHook.Read read, @Nullable TableClock clock, int firstInput, List<String> topics) {
    this.table = read.decoder();
    this.watermarks = read.watermarks();
    this.clock = clock;
    this.properties = read.settings().properties();
    this.origins = new Origins(firstInput, topics);
  }

  @Override
  public void open(DeserializationSchema.InitializationContext context) throws Exception {
    table.open(context);
    if (clock != null) {
      check = new TimeCheck(clock.readsClock(), MemoryCluster.clockAt(properties));
      expression = OperatorInternals.expression(watermarks, new Context(context.getMetricGroup()));
    }
  }

  @Override
  public boolean readsTombstones() {
    return table.readsTombstones();
  }

  @Override
  public void decode(ConsumerRecord<byte[], byte[]> message, Collector<Row> out)
      throws IOException {
    List<RowData> rows = new ArrayList<>(1);
    table.decode(message, new ListCollector<>(rows));
    Origin origin = origins.of(message);
    for (RowData row : rows) {
      out.collect(new Row(new Object[] {row}, timeOf(row, message.timestamp()), origin));
    }
  }

  private long timeOf(RowData row, long writeTime) throws IOException {
    if (clock == null) {
      return Row.NO_TIME;
    }
    try {
      Long watermark = requireNonNull(expression).apply(row);
      return watermark == null
          ? Row.NO_TIME
          : requireNonNull(check).of(clock.timeOf(watermark), writeTime);
    } catch (Exception e) {
      if (Outages.explain(e)) {
        throw new IOException(e);
      }
      // That is no failure yet. An operator that needs the time fails for this row, and names it.
      return Row.NO_TIME;
    }
  }

  @Override
  public Row standIn(ConsumerRecord<byte[], byte[]> message, String reason) {
    return Row.undecodable(origins.of(message), reason);
  }

  @Override
  public TypeInformation<Row> getProducedType() {
    return RowInformation.INSTANCE;
  }

  private record Context(MetricGroup getMetricGroup) implements WatermarkGeneratorSupplier.Context {
    @Override
    public RelativeClock getInputActivityClock() {
      return SystemClock.getInstance();
    }
  }

  /** Emits the table's rows, and rejects the messages that could not be decoded. */
  public static final class Unpack extends ProcessFunction<Row, RowData>
      implements CurrentRow.Setter {
    private static final long serialVersionUID = 1L;

    private final Rejector rejector;

    public Unpack(Rejector rejector) {
      this.rejector = rejector;
    }

    @Override
    public void processElement(
        Row row, ProcessFunction<Row, RowData>.Context context, Collector<RowData> out) {
      String reason = row.whyUndecodable();
      if (reason == null) {
        CurrentRow.set(row);
        out.collect((RowData) row.values()[0]);
      } else {
        context.output(Rejection.OUTPUT, rejector.undecodable(row, reason));
      }
    }
  }
}
