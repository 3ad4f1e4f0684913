package dev.streamq.runtime.format;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Fields;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.TimeSpelling;
import dev.streamq.yql.value.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** CSV and TSV, with a header in each message or with the columns in the schema's order. */
final class DelimitedFormat implements RowFormat {
  private static final Map<String, String> SEPARATORS =
      new TreeMap<>(Map.of(",", "commas", ";", "semicolons", "\t", "tabs", "|", "bars"));

  private final Type schema;
  private final String delimiter;
  private final boolean named;

  /**
   * Null if spaces may be data: there is no header, and no number or time shows that they are not.
   */
  private final @Nullable CsvPadding padding;

  private final TimeSpelling times;
  private final BiFunction<String, String, List<List<@Nullable String>>> splitter;
  private List<@Nullable String> lastHeader = List.of();
  private int[] places;

  DelimitedFormat(
      Type schema,
      String delimiter,
      boolean named,
      TimeSpelling times,
      BiFunction<String, String, List<List<@Nullable String>>> splitter) {
    this.schema = schema;
    this.delimiter = Texts.raw(Texts.bytes(delimiter));
    this.named = named;
    this.times = times;
    this.padding =
        named || schema.items().stream().skip(1).anyMatch(type -> !type.kind().isText())
            ? new CsvPadding(this.delimiter)
            : null;
    this.splitter = splitter;
    this.places = IntStream.range(0, schema.items().size()).toArray();
  }

  @Override
  public void decode(byte[] message, Consumer<@Nullable Object[]> rows) {
    String text = Texts.raw(MessageText.asUtf8(message));
    List<List<@Nullable String>> lines =
        splitter.apply(padding == null ? text : padding.removeFrom(text), delimiter).stream()
            .filter(line -> !isBlank(line))
            .toList();
    if (named && !lines.isEmpty() && !lines.get(0).equals(lastHeader)) {
      places = readHeader(lines);
      lastHeader = lines.get(0);
    }
    for (int i = named ? 1 : 0; i < lines.size(); i++) {
      List<@Nullable String> line = lines.get(i);
      // Files that were joined together repeat their header.
      if (!(named && line.equals(lastHeader))) {
        rows.accept(row(line, named ? i : i + 1));
      }
    }
  }

  /** Spreadsheets write an empty line as its separators alone. */
  private static boolean isBlank(List<@Nullable String> line) {
    return line.stream()
        .allMatch(
            field -> field == null || (line.size() == 1 && !field.isEmpty() && field.isBlank()));
  }

  private int[] readHeader(List<List<@Nullable String>> lines) {
    List<String> header = names(lines.get(0));
    long known = ColumnNames.count(schema.names(), header);
    if (known < schema.names().size()) {
      String problem =
          "Its first line, "
              + Texts.quote(String.join(delimiter, header))
              + ", names "
              + (known == 0 ? "none" : "only some")
              + " of the declared columns. ";
      if (lines.stream().anyMatch(line -> ColumnNames.count(schema.names(), names(line)) > known)) {
        throw new BadValueException(
            problem + "The header is further down: remove the title or other lines above it");
      }
      Optional<String> other =
          otherSeparator(
              header,
              parts ->
                  ColumnNames.count(
                          schema.names(),
                          parts.stream()
                              .flatMap(part -> Stream.of(part.split(Pattern.quote(delimiter), -1)))
                              .toList())
                      > known);
      if (known == 0 || other.isPresent()) {
        throw new BadValueException(
            problem + other.orElse("Each message needs a header; without one, use FORMAT = csv"));
      }
    }
    int[] found = ColumnNames.match(schema.names(), header);
    ColumnNames.requireComplete(schema, found);
    return found;
  }

  private Optional<String> otherSeparator(List<String> fields, Predicate<List<String>> fits) {
    String line = String.join(delimiter, fields);
    return SEPARATORS.entrySet().stream()
        .filter(other -> !other.getKey().equals(delimiter) && line.contains(other.getKey()))
        .filter(other -> fits.test(List.of(line.split(Pattern.quote(other.getKey()), -1))))
        .map(
            other ->
                "It seems to use "
                    + other.getValue()
                    + " as its separator: read it as CSV with csv_delimiter = \""
                    + other.getKey().replace("\t", "\\t")
                    + "\"")
        .findFirst();
  }

  private static List<String> names(List<@Nullable String> line) {
    return line.stream()
        .map(field -> Texts.string(Texts.fromRaw(requireNonNullElse(field, ""))))
        .toList();
  }

  private @Nullable Object[] row(List<@Nullable String> line, int number) {
    int width = named ? lastHeader.size() : places.length;
    if (line.size() != width) {
      throw new BadValueException(
          "Row "
              + number
              + " has "
              + line.size()
              + " fields, and the "
              + (named ? "header " : "schema ")
              + width
              + ". "
              + otherSeparator(names(line), parts -> parts.size() == width)
                  .orElse("Quote each field that holds the separator"));
    }
    if (!named
        && number == 1
        && width > 1
        && ColumnNames.count(schema.names(), names(line)) == width) {
      throw new BadValueException("Its first line is a header: use FORMAT = csv_with_names");
    }
    @Nullable Object[] values = new Object[places.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = places[i] == ColumnNames.ABSENT ? null : value(line.get(places[i]), i, number);
    }
    return values;
  }

  private @Nullable Object value(@Nullable String field, int column, int number) {
    Type type = schema.item(column);
    Kind kind = type.kind();
    String text = requireNonNullElse(field, "");
    if (text.equals(DelimitedText.NULL)) {
      if (type.optional()) {
        return null;
      }
      throw new BadValueException(
          "In row "
              + number
              + ", `"
              + schema.names().get(column)
              + "` is \\N, but is declared as never NULL. Declare it as optional");
    }
    if (type.optional()
        && (field == null || (!kind.isString() && (text.isBlank() || text.equals("\\N"))))) {
      return null;
    }
    Object value =
        kind.isText() ? Scalars.parse(Texts.fromRaw(text), kind) : Fields.parse(text, type, times);
    if (value == null) {
      String name = schema.names().get(column);
      throw new BadValueException(
          "In row "
              + number
              + ", `"
              + name
              + "` is "
              + Texts.quote(Texts.string(Texts.fromRaw(text)))
              + ", which is no "
              + type.withOptional(false)
              + (!named && ColumnNames.anyOf(List.of(name), List.of(text))
                  ? ". That is a header: use FORMAT = csv_with_names"
                  : ". "
                      + Fields.remedy(text, type, times)
                          .orElse("Declare the type that it has, or String for any")));
    }
    return value;
  }
}
