package dev.streamq.yql.function.library;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Environment;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.Evaluators;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Keys;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.row.SourceMessage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** Values that depend on more than their arguments: system columns, chance and users' functions. */
public final class RowFunctions {
  private static final String CATALOG_FUNCTION = "CatalogFunction";

  @FunctionalInterface
  private interface Reader {
    @Nullable Object of(SourceMessage message);
  }

  private record SystemColumn(String name, Type type, Reader reader) {}

  private static final List<SystemColumn> SYSTEM_COLUMNS =
      List.of(
          new SystemColumn("__ydb_write_time", Type.TIMESTAMP, RowFunctions::writeTime),
          new SystemColumn("__ydb_create_time", Type.TIMESTAMP, RowFunctions::writeTime),
          new SystemColumn(
              "__ydb_partition_id", Type.UINT64, message -> (long) message.partition()),
          new SystemColumn("__ydb_offset", Type.UINT64, SourceMessage::offset),
          new SystemColumn("__ydb_seq_no", Type.UINT64, SourceMessage::offset),
          new SystemColumn(
              "__ydb_message_group_id",
              Type.STRING,
              message -> requireNonNullElse(message.key(), new byte[0])),
          new SystemColumn(
              "__ydb_user_attributes", Type.dict(Type.STRING, Type.STRING), RowFunctions::headers),
          new SystemColumn("__key", Type.STRING, SourceMessage::key),
          new SystemColumn(
              "__headers", Type.dict(Type.STRING, Type.STRING), RowFunctions::headers));

  private RowFunctions() {}

  public static void define(Library library) {
    for (SystemColumn column : SYSTEM_COLUMNS) {
      library
          .function(column.name())
          .impure()
          .binds(operands -> row -> column.reader().of(requireNonNull(row.message())));
    }
    random(library.function("Random"), Type.DOUBLE, draw -> (draw.getLong() >>> 11) * 0x1p-53);
    random(library.function("RandomNumber"), Type.UINT64, ByteBuffer::getLong);
    random(
        library.function("RandomUuid"),
        Type.of(Kind.UUID),
        draw ->
            Texts.bytes(
                new UUID(
                        (draw.getLong() & ~0xF000L) | 0x4000L,
                        (draw.getLong() >>> 2) | Long.MIN_VALUE)
                    .toString()));
    library
        .function(CATALOG_FUNCTION)
        .impure()
        .binds(
            operands -> {
              Evaluator[] arguments = Arrays.copyOfRange(operands.all(), 1, operands.count());
              Environment.ExternalFunction function =
                  operands
                      .compiler()
                      .environment()
                      .open(
                          Texts.string((byte[]) operands.constant(0)),
                          IntStream.range(1, operands.count()).mapToObj(operands::type).toList());
              return row -> function.call(Evaluators.evalAll(arguments, row));
            });
  }

  /** The columns that every read of a topic has beside its schema's. */
  public static Map<String, Expression> systemColumns() {
    Map<String, Expression> columns = new LinkedHashMap<>();
    SYSTEM_COLUMNS.forEach(
        column ->
            columns.put(
                column.name(), new Expression.Call(column.name(), List.of(), column.type())));
    return columns;
  }

  public static Expression catalogCall(String className, List<Expression> arguments, Type result) {
    List<Expression> all = new ArrayList<>(arguments);
    all.add(0, Expression.Constant.of(Type.STRING, Texts.bytes(className)));
    return new Expression.Call(CATALOG_FUNCTION, all, result);
  }

  /** Whether it calls a user's function, which may do more than return a value. */
  public static boolean callsCatalog(Expression expression) {
    return (expression instanceof Expression.Call call && call.function().equals(CATALOG_FUNCTION))
        || expression.children().stream().anyMatch(RowFunctions::callsCatalog);
  }

  /**
   * The classes that {@link #catalogCall} has put into a plan, which is given in its stored form.
   */
  public static Set<String> catalogClassesIn(JsonNode plan) {
    return plan.findParents("function").stream()
        .flatMap(RowFunctions::withNestedCalls)
        .filter(call -> call.path("function").asText().equals(CATALOG_FUNCTION))
        .map(
            call ->
                Texts.string(Texts.fromRaw(call.path("arguments").path(0).path("text").asText())))
        .collect(toSet());
  }

  private static Stream<JsonNode> withNestedCalls(JsonNode call) {
    return Stream.concat(
        Stream.of(call),
        call.path("arguments").findParents("function").stream()
            .flatMap(RowFunctions::withNestedCalls));
  }

  /** As in YQL, the same call for the same row gives the same value, wherever it stands. */
  private static void random(Definition function, Type type, Function<ByteBuffer, Object> draw) {
    function
        .impure()
        .checks(site -> site.call(type, site.expect(1, Definition.MANY).values()))
        .binds(
            operands -> {
              Long job = operands.compiler().environment().startedAt();
              Keys keys = new Keys();
              return row -> {
                Object[] seed = {
                  job, row.origin().identity(), Evaluators.evalAll(operands.all(), row)
                };
                return draw.apply(ByteBuffer.wrap(DigestUtils.sha256(keys.encode(seed))));
              };
            });
  }

  private static @Nullable Long writeTime(SourceMessage message) {
    return Times.scaled(message.timestamp(), Times.MILLISECOND, Kind.TIMESTAMP);
  }

  /** If a header's name repeats, its last value counts. */
  private static Object[] headers(SourceMessage message) {
    Map<String, Object> pairs = new LinkedHashMap<>();
    message
        .headers()
        .forEach(
            header ->
                pairs.put(
                    header.name(),
                    new @Nullable Object[] {Texts.bytes(header.name()), header.value()}));
    return pairs.values().toArray();
  }
}
