package dev.streamq.gateway.statement;

import dev.streamq.job.flinksql.FlinkSqlPreview;
import dev.streamq.job.flinksql.FlinkSqlSession;
import dev.streamq.yql.parser.PreviewText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** PREVIEW of Flink SQL. */
record FlinkPreviews(Services services, FlinkSqlSession session) {
  FlinkSqlPreview plan(PreviewText text) {
    FlinkSqlPreview.Mode stored =
        text.isOrdered() ? FlinkSqlPreview.Mode.SORTED : FlinkSqlPreview.Mode.STORED;
    return session.preview(
        text.asFlinkSql(),
        text.follows() ? FlinkSqlPreview.Mode.FOLLOWED : stored,
        services.sources(),
        services.jobs().jobJars());
  }

  /** Closes the preview when it has ended. */
  Result run(FlinkSqlPreview preview, boolean follows) throws InterruptedException {
    List<Result.Field> fields =
        IntStream.range(0, preview.columns().size())
            .mapToObj(i -> new Result.Field(preview.columns().get(i), preview.classOf(i)))
            .toList();
    RowStream changes = start(preview, follows);
    if (follows) {
      return new Result(
          Stream.concat(Stream.of(Result.text("op")), fields.stream()).toList(),
          List.of(),
          changes);
    }
    try (changes) {
      return new Result(fields, outcomeOf(changes));
    }
  }

  /** Each row starts with its kind of change. */
  private RowStream start(FlinkSqlPreview preview, boolean follows) throws InterruptedException {
    Runnable release = () -> {};
    try {
      if (follows) {
        release = PreviewPermits.toFollow();
      } else {
        new TopicWriters(services).letCatchUp(preview.topics());
      }
      Consumer<Consumer<FlinkSqlPreview.Change>> changes = preview.start();
      Runnable permit = release;
      return new RowStream(
          out ->
              changes.accept(
                  change -> {
                    List<@Nullable Object> row = new ArrayList<>(change.values());
                    row.add(0, change.kind().shortString());
                    out.accept(follows ? PreviewRows.followed(row) : row);
                  }),
          () -> {
            permit.run();
            preview.close();
          });
    } catch (RuntimeException | InterruptedException e) {
      release.run();
      preview.close();
      throw e;
    }
  }

  /** The rows that are left when all changes have been made, in the order of their arrival. */
  private static List<List<@Nullable Object>> outcomeOf(RowStream changes)
      throws InterruptedException {
    Map<List<@Nullable Object>, Integer> copies = new HashMap<>();
    // Equal rows are told apart by a number.
    Set<Map.Entry<List<@Nullable Object>, Integer>> kept = new LinkedHashSet<>();
    long bytes = 0;
    for (List<@Nullable Object> change = changes.next(); change != null; change = changes.next()) {
      List<@Nullable Object> row = change.subList(1, change.size());
      int before = copies.getOrDefault(row, 0);
      if (String.valueOf(change.get(0)).startsWith("+")) {
        copies.put(row, before + 1);
        kept.add(Map.entry(row, before + 1));
        bytes += PreviewRows.bytesOf(row);
        PreviewRows.requireRoom(kept.size(), bytes);
      } else if (kept.remove(Map.entry(row, before))) {
        copies.compute(row, (same, count) -> before == 1 ? null : before - 1);
        bytes -= PreviewRows.bytesOf(row);
      }
    }
    return kept.stream().map(Map.Entry::getKey).toList();
  }
}
