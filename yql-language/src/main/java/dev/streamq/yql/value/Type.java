package dev.streamq.yql.value;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A YQL type. Only declared types say what is optional; the type of an expression never does,
 * because every operator takes NULL.
 *
 * @param items of a List, its item; of a Dict, its key and value; else the members
 * @param names of a Struct's members
 * @param precision how many digits a Decimal has; else 0
 * @param scale how many of those stand after the point
 */
public record Type(
    Kind kind,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean optional,
    @JsonSetter(nulls = Nulls.AS_EMPTY) @JsonInclude(JsonInclude.Include.NON_EMPTY)
        List<Type> items,
    @JsonSetter(nulls = Nulls.AS_EMPTY) @JsonInclude(JsonInclude.Include.NON_EMPTY)
        List<String> names,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int precision,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int scale) {

  public static final Type NULL = of(Kind.NULL);
  public static final Type BOOL = of(Kind.BOOL);
  public static final Type INT32 = of(Kind.INT32);
  public static final Type UINT32 = of(Kind.UINT32);
  public static final Type INT64 = of(Kind.INT64);
  public static final Type UINT64 = of(Kind.UINT64);
  public static final Type DOUBLE = of(Kind.DOUBLE);
  public static final Type STRING = of(Kind.STRING);
  public static final Type UTF8 = of(Kind.UTF8);
  public static final Type JSON = of(Kind.JSON);
  public static final Type YSON = of(Kind.YSON);
  public static final Type TIMESTAMP = of(Kind.TIMESTAMP);
  public static final Type INTERVAL = of(Kind.INTERVAL);
  public static final Type DATE32 = of(Kind.DATE32);
  public static final Type TIMESTAMP64 = of(Kind.TIMESTAMP64);

  private static final Map<String, Kind> ALIASES =
      Map.of(
          "TEXT", Kind.UTF8,
          "BYTES", Kind.STRING,
          "JSONDOCUMENT", Kind.JSON,
          "INT", Kind.INT32,
          "INTEGER", Kind.INT32,
          "BIGINT", Kind.INT64,
          "SMALLINT", Kind.INT16,
          "TINYINT", Kind.INT8,
          "VARCHAR", Kind.STRING);

  public Type {
    items = List.copyOf(items);
    names = List.copyOf(names);
  }

  private Type(Kind kind, List<Type> items, List<String> names) {
    this(kind, false, items, names, 0, 0);
  }

  /** For the kinds that have no parameters. */
  public static Type of(Kind kind) {
    return new Type(kind, List.of(), List.of());
  }

  public static Type decimal(int precision, int scale) {
    return new Type(Kind.DECIMAL, false, List.of(), List.of(), precision, scale);
  }

  public static Type list(Type item) {
    return new Type(Kind.LIST, List.of(item), List.of());
  }

  public static Type dict(Type key, Type value) {
    return new Type(Kind.DICT, List.of(key, value), List.of());
  }

  public static Type struct(List<String> names, List<Type> members) {
    return new Type(Kind.STRUCT, members, names);
  }

  public static Type tuple(List<Type> members) {
    return new Type(Kind.TUPLE, members, List.of());
  }

  /** The type that this name alone stands for, in any case. */
  public static Optional<Type> named(String name) {
    String upper = name.toUpperCase(Locale.ROOT);
    return Stream.of(Kind.values())
        .filter(kind -> kind.name().equals(upper) && kind.isPlain())
        .findFirst()
        .or(() -> Optional.ofNullable(ALIASES.get(upper)))
        .map(Type::of);
  }

  public Type item(int index) {
    return items.get(index);
  }

  public Type withOptional(boolean mayBeNull) {
    return new Type(kind, mayBeNull, items, names, precision, scale);
  }

  public Type withItems(List<Type> newItems) {
    return new Type(kind, optional, newItems, names, precision, scale);
  }

  /** Whether it, or any type inside it, is of that kind. */
  public boolean contains(Kind sought) {
    return kind == sought || items.stream().anyMatch(item -> item.contains(sought));
  }

  /** The type of an expression that has a value of this declared type. */
  public Type erased() {
    return new Type(
        kind, false, items.stream().map(Type::erased).toList(), names, precision, scale);
  }

  /** Whether its values can be compared and grouped. */
  public boolean isOrdered() {
    return !kind.isDocument() && kind != Kind.DICT && items.stream().allMatch(Type::isOrdered);
  }

  @Override
  public String toString() {
    String members =
        IntStream.range(0, items.size())
            .mapToObj(i -> (names.isEmpty() ? "" : names.get(i) + ":") + items.get(i))
            .collect(joining(", ", "<", ">"));
    String digits = kind == Kind.DECIMAL ? "(" + precision + ", " + scale + ")" : "";
    return kind.title() + (kind.isContainer() ? members : digits) + (optional ? "?" : "");
  }
}
