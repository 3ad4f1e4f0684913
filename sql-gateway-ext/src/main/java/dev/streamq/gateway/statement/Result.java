package dev.streamq.gateway.statement;

import static java.util.stream.Collectors.joining;

import dev.streamq.yql.ast.Option;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a statement returns. {@link #OK} has no columns.
 *
 * @param following gives the rows instead, if they may never end
 */
public record Result(
    List<Field> fields, List<List<@Nullable Object>> rows, @Nullable RowStream following) {
  public static final Result OK = new Result(List.of(), List.of());

  public Result(List<Field> fields, List<List<@Nullable Object>> rows) {
    this(fields, rows, null);
  }

  /**
   * A column, whose values are of {@code type}: String, Integer, Long, Double, Boolean, or
   * BigDecimal for a Uint64.
   */
  public record Field(String name, Class<?> type) {}

  /** {@link #OK}, or a note on the options that are accepted only so that YDB's scripts run. */
  static Result noting(List<Option> options, Predicate<Option> hasNoEffect) {
    String note =
        options.stream()
            .filter(hasNoEffect)
            .map(option -> option.name() + " has no effect.")
            .collect(joining(" "));
    return note.isEmpty() ? OK : new Result(List.of(text("note")), List.of(row(note)));
  }

  public static Field text(String name) {
    return new Field(name, String.class);
  }

  static Field integer(String name) {
    return new Field(name, Integer.class);
  }

  static Field bigint(String name) {
    return new Field(name, Long.class);
  }

  public static List<@Nullable Object> row(@Nullable Object... values) {
    return Arrays.asList(values);
  }
}
