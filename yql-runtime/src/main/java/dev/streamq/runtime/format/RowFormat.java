package dev.streamq.runtime.format;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.streamq.runtime.format.json.JsonFormat;
import dev.streamq.runtime.format.parquet.ParquetFormat;
import dev.streamq.runtime.format.registry.FramedReader;
import dev.streamq.runtime.format.registry.RegistryAccess;
import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.TimeSpelling;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonSlots;
import dev.streamq.yql.value.json.JsonText;
import java.util.BitSet;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decodes messages. Only one thread may use it. */
@FunctionalInterface
public interface RowFormat {
  /** Throws {@link BadValueException}, perhaps after some rows, if anything would be misread. */
  void decode(byte[] message, Consumer<@Nullable Object[]> rows);

  /** Where {@link #decodeInPlace} leaves a row; null if it never does. */
  default @Nullable JsonSlots slots() {
    return null;
  }

  /** Reads a usual message of one row. If it returns false, {@link #decode} must be called. */
  default boolean decodeInPlace(byte[] message) {
    return false;
  }

  /**
   * Whether the messages so far, of which {@code row} is the latest, have had any of the declared
   * columns.
   */
  default boolean hasMatched(@Nullable Object[] row) {
    return Stream.of(row).anyMatch(Objects::nonNull);
  }

  /**
   * The format checks every declared column, but may leave an arbitrary value in the columns that
   * are not {@code used}.
   */
  static RowFormat of(Operation.Decoding decoding, BitSet used, @Nullable RegistryAccess registry) {
    Type schema = decoding.schema();
    TimeSpelling times = timesOf(decoding);
    return switch (requireNonNull(decoding.format())) {
      case RAW ->
          (message, rows) -> rows.accept(new Object[] {whole(message, schema.item(0).kind())});
      case JSON_EACH_ROW, JSON_LIST -> new JsonFormat(schema, used::get, times);
      case JSON_AS_STRING -> JsonFormat.asText(schema.item(0));
      case CSV ->
          new DelimitedFormat(schema, decoding.delimiter(), false, times, DelimitedText::csv);
      case CSV_WITH_NAMES ->
          new DelimitedFormat(schema, decoding.delimiter(), true, times, DelimitedText::csv);
      case TSV_WITH_NAMES -> new DelimitedFormat(schema, "\t", true, times, DelimitedText::tsv);
      case PARQUET -> new ParquetFormat(schema, times);
      case AVRO, PROTOBUF, JSON_SCHEMA ->
          oneRow(framed(decoding, new Wanted(schema, used::get, times), registry));
      case DEBEZIUM_JSON ->
          new ChangeEvents(
              schema, envelope -> new JsonFormat(envelope, all -> true, times.withDays()));
      case DEBEZIUM_AVRO ->
          new ChangeEvents(
              schema,
              envelope ->
                  oneRow(framed(decoding, new Wanted(envelope, all -> true, times), registry)));
    };
  }

  /** For the {@code key} of a decoding. */
  static ValueReader ofKey(Operation.Decoding key, @Nullable RegistryAccess registry) {
    return key.format() == MessageFormat.JSON_EACH_ROW
        ? JsonFormat.single(key.schema(), all -> true, timesOf(key))
        : framed(key, new Wanted(key.schema(), all -> true, timesOf(key)), registry);
  }

  private static TimeSpelling timesOf(Operation.Decoding decoding) {
    return new TimeSpelling(requireNonNullElse(decoding.times(), Map.of()));
  }

  private static ValueReader framed(
      Operation.Decoding decoding, Wanted wanted, @Nullable RegistryAccess registry) {
    return new FramedReader(
        requireNonNull(requireNonNull(decoding.format()).registered()),
        RegistryAccess.required(registry),
        decoding.subject(),
        wanted);
  }

  private static RowFormat oneRow(ValueReader reader) {
    return (message, rows) -> {
      if (!(reader.read(message) instanceof Object[] row)) {
        throw new BadValueException("It holds no row after its schema's id");
      }
      rows.accept(row);
    };
  }

  private static Object whole(byte[] message, Kind kind) {
    byte[] text = kind.isDocument() ? MessageText.asJson(message) : message;
    Object value = Scalars.parse(text, kind);
    if (value == null) {
      if (kind.isDocument()) {
        JsonText.parse(text);
      }
      throw new BadValueException(
          "It is no " + kind.title() + ". Declare the column as String, which takes any bytes");
    }
    return value;
  }
}
