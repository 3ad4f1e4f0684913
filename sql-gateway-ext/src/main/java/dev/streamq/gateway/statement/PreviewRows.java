package dev.streamq.gateway.statement;

import static java.util.Objects.requireNonNull;

import dev.streamq.error.StreamQException;
import dev.streamq.yql.value.ValueCodec;
import dev.streamq.yql.value.row.Row;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of a preview, which are held in memory. */
final class PreviewRows {
  private static final int MAX_ROWS = 10_000;
  private static final long MAX_BYTES = 32 << 20;
  private static final long MAX_FOLLOWED_BYTES = 2 << 20;

  private final int limit;
  private final boolean sorted;

  /** Rows that sort alike stay in the order in which they came. */
  private final TreeSet<Kept> rows;

  private long arrived;
  private long bytes;

  /** {@code order} is null without an ORDER BY. */
  PreviewRows(int limit, @Nullable Comparator<Row> order) {
    this.limit = limit;
    this.sorted = order != null;
    Comparator<Kept> arrival = Comparator.comparingLong(Kept::number);
    this.rows =
        new TreeSet<>(
            order == null
                ? arrival
                : Comparator.comparing(Kept::row, order).thenComparing(arrival));
  }

  boolean wantsMore() {
    return sorted || rows.size() < limit;
  }

  void add(Row row) {
    rows.add(new Kept(Row.of(row.values()), arrived++));
    bytes += ValueCodec.weight(row.values());
    if (rows.size() > limit) {
      bytes -= ValueCodec.weight(requireNonNull(rows.pollLast()).row().values());
    }
    requireRoom(rows.size(), bytes);
  }

  static void requireRoom(int rows, long bytes) {
    if (rows > MAX_ROWS || bytes > MAX_BYTES) {
      throw StreamQException.invalid(
          "One result shows at most "
              + MAX_ROWS
              + " rows and "
              + (MAX_BYTES >> 20)
              + " MiB, and "
              + (rows == 1
                  ? "one row alone has more. Select less of it, as with SUBSTRING."
                  : "this one has more. Add LIMIT " + (rows - 1) + " or less."));
    }
  }

  /** Roughly, for the values of a {@link Result}. */
  static long bytesOf(List<@Nullable Object> row) {
    return row.stream()
        .mapToLong(value -> value instanceof String text ? text.length() : Long.BYTES)
        .sum();
  }

  /** The gateway buffers some rows of a followed preview, so each must be small. */
  static List<@Nullable Object> followed(List<@Nullable Object> row) {
    if (bytesOf(row) > MAX_FOLLOWED_BYTES) {
      throw StreamQException.invalid(
          "FOLLOW shows rows of at most "
              + (MAX_FOLLOWED_BYTES >> 20)
              + " MiB. Select less of them, as with SUBSTRING.");
    }
    return row;
  }

  Stream<Row> stream() {
    return rows.stream().map(Kept::row);
  }

  private record Kept(Row row, long number) {}
}
