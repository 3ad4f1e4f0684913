package dev.streamq.runtime.window;

import dev.streamq.runtime.row.RowSerializer;
import dev.streamq.runtime.window.aggregate.Aggregates;
import dev.streamq.runtime.window.aggregate.SumTable;
import dev.streamq.yql.value.ValueCodec;
import dev.streamq.yql.value.row.Origin;
import dev.streamq.yql.value.row.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * The rows of one hop and one key group, summed up by key on their way to a window. Their origins
 * and times go along, and are read only if the rows are late. The sender cannot tell which may be,
 * since after a restart the window may be ahead of the sender's watermark.
 */
final class SummedRows {
  /** Collects such rows. */
  static final class Builder {
    private static final int USUAL_ROWS = 16;

    private final long hopStart;
    private final SumTable sums;
    private final DataOutputSerializer origins;

    Builder(long hopStart, Aggregates aggregates) {
      this.hopStart = hopStart;
      this.sums = new SumTable(aggregates, USUAL_ROWS);
      this.origins = new DataOutputSerializer(USUAL_ROWS * 16);
    }

    /** Returns about how much weight that has added. */
    int add(Row row, Origin.Message origin) throws IOException {
      int before = origins.length();
      RowSerializer.writePlace(origin, origins);
      ValueCodec.writeLong(row.time() - hopStart, origins);
      return origins.length() - before + sums.add(HopWindows.keyBytesOf(row), row.values(), 1);
    }

    void write(DataOutputSerializer out) throws IOException {
      out.writeLong(hopStart);
      out.writeInt(origins.length());
      out.write(origins.getSharedBuffer(), 0, origins.length());
      out.writeInt(sums.size());
      int lengthAt = out.length();
      out.writeInt(0);
      for (int line = 0; line < sums.size(); line++) {
        sums.write(line, out);
      }
      out.writeIntUnsafe(out.length() - lengthAt - Integer.BYTES, lengthAt);
    }
  }

  private final byte[] batch;
  private final long hopStart;
  private final int originsLength;
  private final int originsAt;
  private final int keys;
  private final int sumsLength;
  private final int sumsAt;

  /** Moves {@code in}, which reads {@code batch}, past what a builder has written. */
  SummedRows(byte[] batch, DataInputDeserializer in) throws IOException {
    this.batch = batch;
    hopStart = in.readLong();
    originsLength = in.readInt();
    originsAt = in.getPosition();
    in.skipBytesToRead(originsLength);
    keys = in.readInt();
    sumsLength = in.readInt();
    sumsAt = in.getPosition();
    in.skipBytesToRead(sumsLength);
  }

  long hopStart() {
    return hopStart;
  }

  int keys() {
    return keys;
  }

  void addTo(SumTable table) throws IOException {
    table.read(batch, sumsAt, sumsAt + sumsLength, KeyShare.ALL);
  }

  /** The rows, without their values. */
  List<Row> origins() throws IOException {
    List<Row> rows = new ArrayList<>();
    DataInputDeserializer in = new DataInputDeserializer(batch, originsAt, originsLength);
    while (in.available() > 0) {
      Origin origin = RowSerializer.readPlace(in);
      rows.add(new Row(Row.EMPTY.values(), hopStart + ValueCodec.readLong(in), origin));
    }
    return rows;
  }
}
