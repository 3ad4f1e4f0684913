package dev.streamq.runtime.step;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.format.MessageDecoder;
import dev.streamq.runtime.format.RowFormat;
import dev.streamq.runtime.format.UnmatchedRows;
import dev.streamq.runtime.format.ValueReader;
import dev.streamq.runtime.format.registry.RegistryAccess;
import dev.streamq.runtime.row.Origins;
import dev.streamq.runtime.row.RowInformation;
import dev.streamq.runtime.row.TimeCheck;
import dev.streamq.runtime.table.TableMessages;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.ZonedTimes;
import dev.streamq.yql.value.row.Origin;
import dev.streamq.yql.value.row.Row;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Decodes a scan's messages, and gives each row its origin and its event time. */
public final class MessageRows implements MessageDecoder<Row> {
  private static final long serialVersionUID = 1L;

  private final Task task;
  private final int firstInput;
  private final boolean raw;
  private final boolean skips;
  private final @Nullable TableMessages table;
  private final @Nullable RegistryAccess registry;
  private transient @Nullable RowFormat format;
  private transient @Nullable ValueReader key;
  private transient @Nullable UnmatchedRows unmatched;
  private transient @Nullable Evaluator time;

  private transient @Nullable TimeCheck check;

  /** {@code table} is null unless the scan reads a catalog table. */
  public MessageRows(
      Task task, int firstInput, @Nullable TableMessages table, @Nullable RegistryAccess registry) {
    this.registry = registry;
    Operation.Decoding decoding = ((Operation.Scan) task.operation()).decoding();
    this.task = task;
    this.firstInput = firstInput;
    this.raw = decoding.format() == MessageFormat.RAW;
    this.skips = decoding.skipsUndecodable();
    this.table = table;
  }

  @Override
  public void open(DeserializationSchema.InitializationContext context) throws Exception {
    Operation.Scan scan = (Operation.Scan) task.operation();
    if (table == null) {
      Operation.Decoding decoding = scan.decoding();
      format = RowFormat.of(decoding, task.used(), registry);
      key = decoding.key() == null ? null : RowFormat.ofKey(decoding.key(), registry);
      unmatched = new UnmatchedRows(context.getMetricGroup());
    } else {
      table.open(context, task.used());
    }
    if (scan.time() != null) {
      check = new TimeCheck(scan.time().readsClock());
      time =
          new NodeContext(task, context.getUserCodeClassLoader().asClassLoader(), null)
              .evaluators()
              .of(scan.time());
    }
  }

  @Override
  public boolean readsTombstones() {
    return table == null ? raw : table.readsTombstones();
  }

  @Override
  public boolean skipsUndecodable() {
    return skips || (table != null && table.skipsUndecodable());
  }

  @Override
  public @Nullable Row standIn(ConsumerRecord<byte[], byte[]> message, String reason) {
    return table != null && table.skipsUndecodable()
        ? null
        : Row.undecodable(Origins.of(message, firstInput, task.topics()), reason);
  }

  @Override
  public Row replayed(Row row) {
    return row.asReplayed();
  }

  @Override
  public void decode(ConsumerRecord<byte[], byte[]> message, Collector<Row> out)
      throws IOException {
    Origin origin = Origins.of(message, firstInput, task.topics());
    Consumer<@Nullable Object[]> rows =
        values -> out.collect(timed(new Row(values, Row.NO_TIME, origin), message.timestamp()));
    if (table != null) {
      table.decode(message, rows);
    } else if (message.value() == null) {
      rows.accept(withKey(new Object[1], message));
    } else {
      requireNonNull(format)
          .decode(
              message.value(),
              values -> {
                if (requireNonNull(unmatched).isCounting()) {
                  unmatched.add(requireNonNull(format).hasMatched(values));
                }
                rows.accept(withKey(values, message));
              });
    }
  }

  private @Nullable Object[] withKey(
      @Nullable Object[] values, ConsumerRecord<byte[], byte[]> message) {
    if (key == null) {
      return values;
    }
    @Nullable Object[] all = Arrays.copyOf(values, values.length + 1);
    try {
      all[values.length] = message.key() == null ? null : key.read(message.key());
    } catch (BadValueException e) {
      throw new BadValueException("Its key cannot be read. " + e.getMessage());
    }
    return all;
  }

  private Row timed(Row row, long writeTime) {
    Long micros = time == null ? null : timeOf(row, time);
    if (micros == null) {
      return row;
    }
    return new Row(
        row.values(),
        requireNonNull(check).of(micros / Times.MILLISECOND, writeTime),
        row.origin());
  }

  /** Null if the time cannot be computed. That is no failure yet, as a WHERE may remove the row. */
  private static @Nullable Long timeOf(Row row, Evaluator time) {
    try {
      Object value = time.eval(row);
      return value == null ? null : Times.checked(ZonedTimes.micros(value), Kind.TIMESTAMP);
    } catch (BadValueException e) {
      return null;
    }
  }

  @Override
  public TypeInformation<Row> getProducedType() {
    return RowInformation.INSTANCE;
  }
}
