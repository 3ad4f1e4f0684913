package dev.streamq.runtime.format.parquet;

import dev.streamq.runtime.format.ColumnNames;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.TimeSpelling;
import dev.streamq.yql.value.Type;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** A field of a Parquet file's schema, and how its values become those of a declared type. */
record ParquetColumn(SchemaElement element, List<ParquetColumn> children, TimeSpelling times) {
  /** Lower than for JSON, because the library's tables grow with the square of the depth. */
  private static final int MAX_DEPTH = 100;

  /** The file lists its fields depth first. */
  static ParquetColumn read(Iterator<SchemaElement> elements, int depth, TimeSpelling times) {
    if (depth > MAX_DEPTH) {
      throw new BadValueException("Its schema is nested deeper than the limit of " + MAX_DEPTH);
    }
    SchemaElement element = elements.next();
    List<ParquetColumn> children = new ArrayList<>();
    for (int i = 0; i < element.getNum_children(); i++) {
      children.add(read(elements, depth + 1, times));
    }
    return new ParquetColumn(element, children, times);
  }

  String name() {
    return element.getName();
  }

  org.apache.parquet.schema.Type layout() {
    org.apache.parquet.schema.Type.Repetition repetition =
        org.apache.parquet.schema.Type.Repetition.valueOf(element.getRepetition_type().name());
    if (!children.isEmpty()) {
      return new GroupType(
          repetition, name(), children.stream().map(ParquetColumn::layout).toList());
    }
    String physical = element.getType().name();
    return new PrimitiveType(
        repetition,
        PrimitiveType.PrimitiveTypeName.valueOf(
            physical.equals("BYTE_ARRAY") ? "BINARY" : physical),
        element.getType_length(),
        name());
  }

  Type members() {
    return Type.struct(
        children.stream().map(ParquetColumn::name).toList(),
        children.stream().map(ParquetColumn::type).toList());
  }

  /** The type that reads all of the field's values. */
  private Type type() {
    Type one =
        children.isEmpty() ? new ParquetScalars(element, Type.NULL, times).ownType() : group();
    return (isRepeated() ? Type.list(one) : one).withOptional(true);
  }

  private Type group() {
    String annotation = String.valueOf(element.getConverted_type());
    List<ParquetColumn> parts = children.get(0).children();
    if (annotation.startsWith("MAP") && parts.size() == 2) {
      return Type.dict(parts.get(0).type().withOptional(false), parts.get(1).type());
    }
    if (!annotation.equals("LIST")) {
      return members();
    }
    return children.get(0).wrapsItem() ? Type.list(parts.get(0).type()) : children.get(0).type();
  }

  /** Whether this repeated field of a list is a group around the item, and not the item itself. */
  private boolean wrapsItem() {
    return children.size() == 1 && !name().equals("array") && !name().endsWith("_tuple");
  }

  /** For each member of the Struct, the index of its field. */
  int[] places(Type struct) {
    List<String> names = children.stream().map(ParquetColumn::name).toList();
    if (!ColumnNames.anyOf(struct.names(), names)) {
      throw new BadValueException(
          "It has none of the declared columns, but " + Texts.quote(String.join(", ", names)));
    }
    int[] places = ColumnNames.match(struct.names(), names);
    ColumnNames.requireComplete(struct, places);
    return places;
  }

  /** Reads a group that this field describes. */
  Function<Group, Object[]> struct(Type struct) {
    int[] places = places(struct);
    List<Getter> members = new ArrayList<>();
    for (int i = 0; i < places.length; i++) {
      members.add(
          places[i] == ColumnNames.ABSENT
              ? group -> null
              : children.get(places[i]).getter(places[i], struct.item(i)));
    }
    return group -> members.stream().map(member -> member.get(group)).toArray();
  }

  /** Reads a field from the group that has it. */
  @FunctionalInterface
  private interface Getter {
    @Nullable Object get(Group parent);
  }

  /** Reads one repetition of a field from the group that has it. */
  @FunctionalInterface
  private interface Occurrence {
    @Nullable Object get(Group parent, int repetition);
  }

  private boolean isRepeated() {
    return element.getRepetition_type() == FieldRepetitionType.REPEATED;
  }

  private Getter getter(int field, Type type) {
    if (isRepeated()) {
      require(type.kind() == Kind.LIST, type);
      return all(field, occurrence(field, type.item(0)));
    }
    Occurrence value = occurrence(field, type);
    return parent -> {
      if (parent.getFieldRepetitionCount(field) > 0) {
        return value.get(parent, 0);
      }
      if (!type.optional()) {
        throw new BadValueException(
            "`" + name() + "` is null, but is declared as never NULL. Declare it as optional");
      }
      return null;
    };
  }

  private static Getter all(int field, Occurrence item) {
    return parent ->
        IntStream.range(0, parent.getFieldRepetitionCount(field))
            .mapToObj(i -> item.get(parent, i))
            .toArray();
  }

  private Occurrence occurrence(int field, Type type) {
    require(children.isEmpty() != type.kind().isContainer() && type.kind() != Kind.TUPLE, type);
    if (children.isEmpty()) {
      ParquetScalars scalars = new ParquetScalars(element, type, times);
      return (parent, repetition) -> scalars.read(parent, field, repetition);
    }
    Getter inner = type.kind() == Kind.STRUCT ? struct(type)::apply : collection(type);
    return (parent, repetition) -> inner.get(parent.getGroup(field, repetition));
  }

  /**
   * Parquet stores a list or map as a group with one repeated field. Most writers make that field a
   * group too.
   */
  private Getter collection(Type type) {
    ParquetColumn entries = children.get(0);
    List<ParquetColumn> parts = entries.children();
    require(
        children.size() == 1
            && entries.isRepeated()
            && (type.kind() == Kind.LIST || parts.size() == 2),
        type);
    if (type.kind() == Kind.DICT) {
      Getter key = parts.get(0).getter(0, type.item(0).withOptional(false));
      Getter value = parts.get(1).getter(1, type.item(1));
      return all(
          0,
          (parent, i) ->
              new @Nullable Object[] {
                key.get(parent.getGroup(0, i)), value.get(parent.getGroup(0, i))
              });
    }
    if (!entries.wrapsItem()) {
      return entries.getter(0, type);
    }
    Getter item = parts.get(0).getter(0, type.item(0));
    return all(0, (parent, i) -> item.get(parent.getGroup(0, i)));
  }

  private void require(boolean fits, Type type) {
    if (!fits) {
      throw new BadValueException(
          "Its column `"
              + name()
              + "` is no "
              + type.withOptional(false)
              + ". Declare the type that it has");
    }
  }
}
