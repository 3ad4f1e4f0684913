package dev.streamq.gateway.endpoint;

import static java.util.Objects.requireNonNull;

import dev.streamq.gateway.statement.Result;
import dev.streamq.gateway.statement.RowStream;
import java.lang.reflect.Constructor;
import java.math.BigDecimal;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.api.internal.StaticResultProvider;
import org.apache.flink.table.api.internal.TableResultInternal;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.gateway.api.operation.OperationHandle;
import org.apache.flink.table.gateway.service.result.ResultFetcher;
import org.apache.flink.table.types.utils.ClassDataTypeConverter;
import org.apache.flink.table.utils.print.PrintStyle;
import org.apache.flink.table.utils.print.RowDataToStringConverter;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.function.FunctionUtils;
import org.jspecify.annotations.Nullable;

/** Hands a statement's result to Flink's gateway. */
final class ResultFetchers {
  private static final int UINT64_DIGITS = 20;

  /** How many rows of a result that may never end wait for the client. */
  private static final int BUFFERED_ROWS = 32;

  private ResultFetchers() {}

  static ResultFetcher of(OperationHandle handle, Result result) {
    if (result.fields().isEmpty()) {
      return ResultFetcher.fromTableResult(handle, TableResultInternal.TABLE_RESULT_OK, false);
    }
    ResolvedSchema schema =
        ResolvedSchema.of(
            result.fields().stream()
                .<Column>map(
                    field ->
                        Column.physical(
                            field.name(),
                            field.type() == BigDecimal.class
                                ? DataTypes.DECIMAL(UINT64_DIGITS, 0)
                                : ClassDataTypeConverter.extractDataType(field.type())
                                    .orElseThrow()))
                .toList());
    RowStream following = result.following();
    return following == null
        ? ResultFetcher.fromResults(
            handle, schema, result.rows().stream().map(ResultFetchers::internalRow).toList())
        : following(handle, schema, following);
  }

  /** Flink's public methods stream only the results of its own jobs. */
  private static ResultFetcher following(
      OperationHandle handle, ResolvedSchema schema, RowStream rows) {
    RowDataToStringConverter converter = StaticResultProvider.SIMPLE_ROW_DATA_TO_STRING_CONVERTER;
    Iterator<RowData> iterator =
        Stream.generate(FunctionUtils.uncheckedSupplier(rows::next))
            .takeWhile(Objects::nonNull)
            .map(row -> internalRow(requireNonNull(row)))
            .iterator();
    try {
      Constructor<ResultFetcher> constructor =
          ResultFetcher.class.getDeclaredConstructor(
              OperationHandle.class,
              ResolvedSchema.class,
              CloseableIterator.class,
              RowDataToStringConverter.class,
              boolean.class,
              JobID.class,
              ResultKind.class,
              int.class,
              PrintStyle.class);
      constructor.setAccessible(true);
      return constructor.newInstance(
          handle,
          schema,
          CloseableIterator.adapterForIterator(iterator, rows),
          converter,
          false,
          null,
          ResultKind.SUCCESS_WITH_CONTENT,
          BUFFERED_ROWS,
          PrintStyle.rawContent(converter));
    } catch (ReflectiveOperationException e) {
      rows.close();
      throw new IllegalStateException("This version of Flink cannot send rows as they come.", e);
    }
  }

  private static RowData internalRow(List<@Nullable Object> row) {
    return GenericRowData.of(row.stream().map(ResultFetchers::internal).toArray());
  }

  private static @Nullable Object internal(@Nullable Object value) {
    if (value instanceof BigDecimal number) {
      return DecimalData.fromBigDecimal(number, UINT64_DIGITS, 0);
    }
    return value instanceof String text ? StringData.fromString(text) : value;
  }
}
