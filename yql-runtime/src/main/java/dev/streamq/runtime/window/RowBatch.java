package dev.streamq.runtime.window;

import dev.streamq.runtime.row.RowSerializer;
import dev.streamq.runtime.window.aggregate.Aggregates;
import dev.streamq.yql.plan.Hops;
import dev.streamq.yql.value.row.Origin;
import dev.streamq.yql.value.row.Row;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What one key group has for a window. It is sent as a series of entries: a flag, and then either
 * {@link SummedRows} or a single row.
 */
final class RowBatch {
  /** Rows seldom alternate between more hops. */
  private static final int OPEN_HOPS = 4;

  final int group;

  /** The key of any of its rows, by which Flink routes it. */
  final String key;

  private final DataOutputSerializer entries = new DataOutputSerializer(64);
  private final long[] hops = new long[OPEN_HOPS];
  private final SummedRows.@Nullable Builder[] open = new SummedRows.Builder[OPEN_HOPS];

  RowBatch(int group, String key) {
    this.group = group;
    this.key = key;
  }

  /** Returns by how much its weight has grown. */
  int add(Row row) throws IOException {
    int before = entries.length();
    // The message's own bytes stay behind.
    Origin origin =
        row.origin() instanceof Origin.Message source ? source.withoutBytes() : row.origin();
    entries.writeBoolean(false);
    RowSerializer.INSTANCE.serialize(
        new Row(row.values(), row.time(), origin, row.replayed()), entries);
    return entries.length() - before;
  }

  /** As {@link #add}, into the sums of the row's hop. */
  int sum(Row row, Origin.Message origin, Hops clock, Aggregates aggregates) throws IOException {
    long hop = clock.of(row.time());
    int place = (int) hop & (OPEN_HOPS - 1);
    SummedRows.Builder rows = open[place];
    if (rows == null || hops[place] != hop) {
      seal(place);
      rows = new SummedRows.Builder(clock.start(hop), aggregates);
      open[place] = rows;
      hops[place] = hop;
    }
    return rows.add(row, origin);
  }

  private void seal(int place) throws IOException {
    SummedRows.Builder rows = open[place];
    if (rows != null) {
      entries.writeBoolean(true);
      rows.write(entries);
    }
  }

  /** Call it once, at the end. */
  byte[] toBytes() throws IOException {
    for (int place = 0; place < OPEN_HOPS; place++) {
      seal(place);
    }
    return entries.getCopyOfBuffer();
  }

  static void read(
      byte[] batch,
      ThrowingConsumer<Row, Exception> single,
      ThrowingConsumer<SummedRows, Exception> summed)
      throws Exception {
    DataInputDeserializer in = new DataInputDeserializer(batch);
    while (in.available() > 0) {
      if (in.readBoolean()) {
        summed.accept(new SummedRows(batch, in));
      } else {
        single.accept(RowSerializer.INSTANCE.deserialize(in));
      }
    }
  }
}
