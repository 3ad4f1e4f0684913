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
import dev.streamq.yql.function.library.TimeValues;
import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.row.Origin;
import dev.streamq.yql.value.row.Row;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.function.Consumer;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Decodes a scan's messages, and gives each row its origin and its event time. */
public final class MessageRows implements MessageDecoder<Row> {
  /**
   * What later nodes want of the read.
   *
   * @param limits null if the read never ends
   */
  public record Bounds(WantedPartitions partitions, @Nullable LimitWatch limits)
      implements Serializable {}

  private static final long serialVersionUID = 1L;

  private final Task task;
  private final int firstInput;
  private final Bounds bounds;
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
      Task task,
      int firstInput,
      Bounds bounds,
      @Nullable TableMessages table,
      @Nullable RegistryAccess registry) {
    this.registry = registry;
    this.bounds = bounds;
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
    Object value = time == null ? null : TimeValues.orNull(time, row);
    if (value == null) {
      return row;
    }
    long latest = Row.NO_TIME;
    if (value instanceof Object[] ofItems) {
      for (Object item : ofItems) {
        latest = Math.max(latest, checked(item, writeTime));
      }
    } else {
      latest = checked(value, writeTime);
    }
    return new Row(row.values(), latest, row.origin());
  }

  private long checked(Object value, long writeTime) {
    long millis = TimeValues.millis(value);
    return millis == Row.NO_TIME ? millis : requireNonNull(check).of(millis, writeTime);
  }

  @Override
  public boolean readsPartition(int partition) {
    return bounds.partitions().contains(partition);
  }

  @Override
  public boolean isEndOfStream() {
    return bounds.limits() != null && bounds.limits().areReached();
  }

  @Override
  public TypeInformation<Row> getProducedType() {
    return RowInformation.INSTANCE;
  }
}
