package dev.streamq.gateway.statement;

import dev.streamq.job.flinksql.FlinkSqlPreview;
import dev.streamq.job.flinksql.FlinkSqlSession;
import dev.streamq.yql.parser.PreviewText;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** PREVIEW of Flink SQL. */
record FlinkPreviews(Services services, FlinkSqlSession session) {
  FlinkSqlPreview plan(PreviewText text) {
    return session.preview(
        text.asFlinkSql(), text.follows(), services.sources(), services.jobs().jobJars());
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
      Iterator<FlinkSqlPreview.Change> changes = preview.start();
      Runnable permit = release;
      return new RowStream(
          out ->
              changes.forEachRemaining(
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

  /** The rows that are left when all changes have been made. */
  private static List<List<@Nullable Object>> outcomeOf(RowStream changes)
      throws InterruptedException {
    Map<List<@Nullable Object>, Integer> copies = new LinkedHashMap<>();
    int count = 0;
    long bytes = 0;
    for (List<@Nullable Object> change = changes.next(); change != null; change = changes.next()) {
      List<@Nullable Object> row = change.subList(1, change.size());
      int sign = String.valueOf(change.get(0)).startsWith("+") ? 1 : -1;
      if (sign > 0 || copies.containsKey(row)) {
        copies.merge(row, sign, (before, more) -> before + more == 0 ? null : before + more);
        count += sign;
        bytes += sign * PreviewRows.bytesOf(row);
        PreviewRows.requireRoom(count, bytes);
      }
    }
    return copies.entrySet().stream()
        .flatMap(row -> Collections.nCopies(row.getValue(), row.getKey()).stream())
        .toList();
  }
}
