package dev.streamq.runtime.step.code;

import static java.util.stream.Collectors.joining;

import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Type;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A YQL value in generated code. Its parts are Java expressions that have no effect, so each may be
 * used any number of times.
 *
 * @param code of the {@link #javaType}. A primitive is arbitrary if the value is NULL
 * @param slot null unless the value is still in the message
 * @param members null unless the members of a Struct or Tuple are known one by one
 */
record JavaValue(
    Type type, String isNull, String code, @Nullable Slot slot, @Nullable List<JavaValue> members) {
  /** A member of the {@link JsonSlots} that {@code owner} gives. */
  record Slot(String owner, int index) {
    String call(String method, String... more) {
      return owner
          + "."
          + method
          + "("
          + index
          + Stream.of(more).map(argument -> ", " + argument).collect(joining())
          + ")";
    }
  }

  JavaValue(Type type, String isNull, String code) {
    this(type, isNull, code, null, null);
  }

  static Class<?> javaType(Kind kind) {
    if (kind.isHeldAsLong()) {
      return long.class;
    }
    if (kind.isFloating()) {
      return double.class;
    }
    return kind == Kind.BOOL ? boolean.class : Object.class;
  }

  /** {@code object} gives the value in the form that the interpreter has. */
  static JavaValue unboxed(Type type, String object) {
    Class<?> javaType = javaType(type.kind());
    return new JavaValue(
        type,
        "(" + object + " == null)",
        javaType.isPrimitive()
            ? "as" + StringUtils.capitalize(javaType.getName()) + "(" + object + ")"
            : object);
  }

  /** {@code ownerIsNull} is null for a column, since a row is always there. */
  static JavaValue in(Slot slot, Type type, @Nullable String ownerIsNull) {
    String isNull =
        ownerIsNull == null
            ? slot.call("isNull")
            : "(" + ownerIsNull + " || " + slot.call("isNull") + ")";
    Kind kind = type.kind();
    String code;
    if (javaType(kind).isPrimitive()) {
      code = slot.call(kind.isHeldAsLong() ? "number" : kind.isFloating() ? "real" : "flag");
    } else {
      code =
          ownerIsNull == null
              ? slot.call("value")
              : "member(" + ownerIsNull + ", " + slot.owner() + ", " + slot.index() + ")";
    }
    return new JavaValue(type, isNull, code, slot, null);
  }

  static JavaValue of(Type type, List<JavaValue> members) {
    String array =
        members.stream()
            .map(JavaValue::boxed)
            .collect(joining(", ", "(Object) new Object[] {", "}"));
    return new JavaValue(type, "false", "(" + JavaMethod.requireShort(array) + ")", null, members);
  }

  Kind kind() {
    return type.kind();
  }

  String boxed() {
    return javaType(kind()).isPrimitive() ? "box(" + isNull + ", " + code + ")" : code;
  }

  /** Of a Struct or Tuple. */
  JavaValue member(int index) {
    if (members != null) {
      return members.get(index);
    }
    return slot == null
        ? unboxed(type.item(index), "member(" + code + ", " + index + ")")
        : in(new Slot(slot.call("struct"), index), type.item(index), isNull);
  }

  /** As a Double. For any number but a Decimal. */
  String real() {
    if (kind() == Kind.UINT64) {
      return Scalars.class.getName()
          + ".real(Long.valueOf("
          + code
          + "), "
          + Kind.class.getName()
          + ".UINT64)";
    }
    return "(double) " + code;
  }
}
