package dev.streamq.runtime.preview;

import dev.streamq.yql.ast.Body;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.ast.TopicStatement;
import dev.streamq.yql.compiler.Catalog;
import dev.streamq.yql.compiler.FixedCatalog;
import dev.streamq.yql.compiler.TopicSchemas;
import dev.streamq.yql.compiler.YqlLowering;
import dev.streamq.yql.parser.Script;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;

/** Compiles and runs YQL over messages in memory. Every topic holds the same ones. */
public final class Yql {

  private Yql() {}

  public static QueryPlan plan(String steps) {
    return plan(steps, FixedCatalog.EMPTY, Map.of());
  }

  public static QueryPlan plan(String steps, Catalog catalog, Map<String, String> parameters) {
    Body body =
        ((QueryStatement.Create)
                Script.parse("CREATE STREAMING QUERY q AS DO BEGIN " + steps + "\nEND DO"))
            .body();
    return new YqlLowering(catalog, TopicSchemas.NONE, parameters).lower((Body.Yql) body);
  }

  /** The rows of a SELECT, which may follow named expressions, each as a JSON object. */
  static List<String> rows(String steps, String... messages) {
    return rowsOf(
        steps,
        Stream.of(messages).map(message -> message == null ? null : Texts.bytes(message)).toList());
  }

  public static List<String> rowsOf(String steps, List<byte[]> messages) {
    return rowsOf(steps, FixedCatalog.EMPTY, messages);
  }

  public static List<String> rowsOf(String steps, Catalog catalog, List<byte[]> messages) {
    Body.Yql body =
        ((TopicStatement.Preview) Script.parse("PREVIEW DO BEGIN " + steps + "\nEND DO")).body();
    YqlLowering.Preview preview =
        new YqlLowering(catalog, TopicSchemas.NONE, Map.of()).preview(body);
    // Through the stored form, as a job gets it.
    return run(QueryPlan.fromJson(preview.plan().toJson()), preview.columns(), messages);
  }

  public static List<String> run(QueryPlan plan, Type columns, List<byte[]> messages) {
    JsonWriter writer = new JsonWriter(columns, false);
    List<String> rows = new ArrayList<>();
    try (LocalRun run = new LocalRun(plan, Yql.class.getClassLoader(), operation -> operation)) {
      run.run(
          (read, partitions, wanted, out) ->
              IntStream.range(0, messages.size())
                  .forEach(i -> out.accept(message(read.topics().get(0), i, messages.get(i)))),
          () -> true,
          row -> rows.add(Texts.string(writer.write(row.values()))));
    } catch (Exception e) {
      throw e instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(e);
    }
    return rows;
  }

  /** Written at the start of 2020, with the key "k" and the header "h". */
  private static ConsumerRecord<byte[], byte[]> message(String topic, int offset, byte[] value) {
    RecordHeaders headers = new RecordHeaders();
    headers.add("h", Texts.bytes("v"));
    long written = Instant.parse("2020-01-01T00:00:00Z").toEpochMilli();
    return new ConsumerRecord<>(
        topic,
        0,
        offset,
        written,
        TimestampType.CREATE_TIME,
        1,
        1,
        Texts.bytes("k"),
        value,
        headers,
        Optional.empty());
  }
}
