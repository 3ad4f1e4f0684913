package dev.streamq.job.graph;

import static java.util.Objects.requireNonNull;

import dev.streamq.job.flinksql.FlinkSqlNode;
import dev.streamq.job.flinksql.FlinkSqlTable;
import dev.streamq.job.state.replay.Replay;
import dev.streamq.job.state.replay.UpdatedTables;
import dev.streamq.runtime.replay.CollectResult;
import dev.streamq.runtime.replay.ReleaseResult;
import dev.streamq.runtime.replay.ResultShape;
import dev.streamq.runtime.table.Tables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Changes what Flink SQL's sinks do around a replay. In a warm-up they write nothing, and the rows
 * of an updating result are collected. The job that follows writes those first.
 */
final class ResultSinks {
  private final @Nullable Replay replay;
  private final Set<String> unreleased;

  /** In a warm-up, the rows of each sink by the id of its node. */
  private final Map<Integer, Rows> muted = new HashMap<>();

  private record Rows(DataStream<RowData> stream, ResultShape shape, int parallelism) {}

  /**
   * {@code replay} is null unless this is a warm-up. {@code unreleased} is that of the restored
   * snapshot.
   */
  ResultSinks(@Nullable Replay replay, Set<String> unreleased) {
    this.replay = replay;
    this.unreleased = unreleased;
  }

  DynamicTableSink bind(FlinkSqlNode node, DynamicTableSink declared) {
    Function<DataStream<RowData>, ResultShape> shapeOf =
        rows ->
            new ResultShape(
                Tables.rowTypeOf(rows.getType()).orElseThrow(),
                FlinkSqlTable.writtenBy(node).keyPositions(),
                node.isUpdating()
                    && declared
                        .getChangelogMode(ChangelogMode.all())
                        .contains(RowKind.UPDATE_BEFORE));
    if (replay != null) {
      return SinkProviders.replacing(
          declared,
          (stream, parallelism, stock) -> {
            muted.put(node.id(), new Rows(stream, shapeOf.apply(stream), parallelism));
            return discard(stream);
          });
    }
    return !unreleased.contains(uidOf(node))
        ? declared
        : SinkProviders.replacing(
            declared,
            (stream, parallelism, stock) -> {
              ResultShape shape = shapeOf.apply(stream);
              return stock.apply(
                  shape
                      .keyed(stream)
                      .transform("Current values", stream.getType(), new ReleaseResult(shape))
                      .setParallelism(parallelism)
                      .uid(uidOf(node)));
            });
  }

  /** The further sinks of a warm-up. Call this when the plan has been translated. */
  List<Transformation<?>> collectors() {
    return replay == null
        ? List.of()
        : replay.tables().results().stream()
            .<Transformation<?>>map(result -> discard(collected(result)).getTransformation())
            .toList();
  }

  private DataStream<RowData> collected(UpdatedTables.Result result) {
    Rows rows = requireNonNull(muted.get(result.sink().id()));
    ResultShape shape = rows.shape();
    KeyedStream<RowData, RowData> own = shape.keyed(rows.stream());
    CollectResult operator =
        new CollectResult(shape, result.written() && result.copies().isEmpty());
    return result.copies().stream()
        .map(copy -> requireNonNull(muted.get(copy)))
        .map(old -> shape.converted(old.stream(), old.shape()))
        .reduce(YqlOperators::union)
        .map(
            old ->
                own.connect(shape.keyed(old)).transform("Current values", own.getType(), operator))
        .orElseGet(() -> own.transform("Current values", own.getType(), operator))
        .setParallelism(rows.parallelism())
        .uid(uidOf(result.sink()));
  }

  static <T> DataStreamSink<T> discard(DataStream<T> rows) {
    return rows.sinkTo(new DiscardingSink<>()).name("Muted").setParallelism(rows.getParallelism());
  }

  private static String uidOf(FlinkSqlNode sink) {
    return sink.id() + "_" + UpdatedTables.OPERATOR;
  }
}
