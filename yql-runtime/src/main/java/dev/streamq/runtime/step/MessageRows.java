package dev.streamq.runtime.step;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.format.MessageDecoder;
import dev.streamq.runtime.format.RowFormat;
import dev.streamq.runtime.format.UnmatchedRows;
import dev.streamq.runtime.format.ValueReader;
import dev.streamq.runtime.format.registry.RegistryAccess;
import dev.streamq.runtime.row.InPlaceRows;
import dev.streamq.runtime.row.NoJobContext;
import dev.streamq.runtime.row.Origins;
import dev.streamq.runtime.row.RowInformation;
import dev.streamq.runtime.row.TimeCheck;
import dev.streamq.runtime.step.code.StepCode;
import dev.streamq.runtime.table.TableMessages;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.library.TimeValues;
import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.plan.YqlPlan;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.row.Origin;
import dev.streamq.yql.value.row.Row;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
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
  private final Origins origins;
  private final Bounds bounds;
  private final boolean raw;
  private boolean generates;
  private final boolean skips;
  private final @Nullable TableMessages table;
  private final @Nullable RegistryAccess registry;
  private transient @Nullable RowFormat format;
  private transient @Nullable ValueReader key;
  private transient @Nullable UnmatchedRows unmatched;
  private transient @Nullable Evaluator time;

  private transient @Nullable TimeCheck check;

  /** The values of each row that is left in place; null if none is. */
  private transient Object @Nullable [] slots;

  private transient @Nullable Evaluator timeInPlace;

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
    this.origins = new Origins(firstInput, task.topics());
    this.raw = decoding.format() == MessageFormat.RAW;
    this.skips = decoding.skipsUndecodable();
    this.table = table;
  }

  /** An open decoder for the scan at that node, for a caller that fetches the messages itself. */
  public static MessageRows outsideJob(
      QueryPlan plan,
      int node,
      Task task,
      @Nullable RegistryAccess registry,
      ClassLoader classLoader)
      throws Exception {
    YqlPlan body = (YqlPlan) plan.body();
    StoredTable table = ((Operation.Scan) task.operation()).decoding().table();
    MessageRows decoder =
        new MessageRows(
            task,
            plan.firstInputOf(plan.indexOfRead(body.nodes().get(node))),
            new Bounds(WantedPartitions.of(body, node), null),
            table == null ? null : TableMessages.of(table, classLoader),
            registry);
    decoder.open(new NoJobContext(classLoader));
    return decoder;
  }

  /** Lets it make {@link InPlaceRows}, for a job in which a {@link StepOperator} follows. */
  public MessageRows leavingInPlace() {
    generates = true;
    return this;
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

    Type inPlace = generates ? InPlaceRows.typeOf(scan) : null;
    if (scan.time() != null) {
      check = new TimeCheck(scan.time().readsClock(), task.clock());
      NodeContext own =
          new NodeContext(task, context.getUserCodeClassLoader().asClassLoader(), null);
      time = own.evaluators().of(scan.time());
      if (inPlace != null && StepCode.canCompute(scan.expressions())) {
        timeInPlace = StepCode.of(inPlace, List.of(), scan.time(), own);
      }
    }
    if (inPlace != null) {
      slots = new Object[] {requireNonNull(requireNonNull(format).slots())};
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
        : Row.undecodable(origins.of(message), reason);
  }

  @Override
  public Row replayed(Row row) {
    return row.asReplayed();
  }

  @Override
  public void decode(ConsumerRecord<byte[], byte[]> message, Collector<Row> out)
      throws IOException {
    Origin origin = origins.of(message);
    if (slots != null && requireNonNull(format).decodeInPlace(message.value())) {
      requireNonNull(unmatched).add(true);
      out.collect(timed(new Row(slots, Row.NO_TIME, origin), message.timestamp()));
    } else {
      decode(message, origin, out);
    }
  }

  private void decode(ConsumerRecord<byte[], byte[]> message, Origin origin, Collector<Row> out)
      throws IOException {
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

  private @Nullable Object timeOf(Row row, Evaluator interpreted) {
    if (timeInPlace == null || !InPlaceRows.isInPlace(row)) {
      return TimeValues.orNull(interpreted, InPlaceRows.ordinary(row));
    }
    try {
      return timeInPlace.eval(row);
    } catch (BadValueException e) {
      return TimeValues.orNull(interpreted, InPlaceRows.ordinary(row));
    }
  }

  private Row timed(Row row, long writeTime) {
    Object value = time == null ? null : timeOf(row, time);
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
