package dev.streamq.yql.function.library;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BigIntegerNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonText;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where {@code Yson::ConvertTo} reads a value of some type otherwise than a message's JSON is read.
 */
record YsonRules(Type type) {
  /** The document, with the values changed that only Yson converts. */
  byte[] applyTo(byte[] document, boolean autoConvert) {
    return autoConvert || type.contains(Kind.BOOL)
        ? JsonText.asWritten(converted(JsonText.parse(document), type, autoConvert))
        : document;
  }

  private static JsonNode converted(JsonNode node, Type wanted, boolean autoConvert) {
    if (node instanceof ArrayNode items && wanted.kind() == Kind.LIST) {
      IntStream.range(0, items.size())
          .forEach(i -> items.set(i, converted(items.get(i), wanted.item(0), autoConvert)));
    } else if (node instanceof ObjectNode members
        && (wanted.kind() == Kind.DICT || wanted.kind() == Kind.STRUCT)) {
      for (Map.Entry<String, JsonNode> member : members.properties()) {
        int index = wanted.kind() == Kind.DICT ? 1 : wanted.names().indexOf(member.getKey());
        if (index >= 0) {
          member.setValue(converted(member.getValue(), wanted.item(index), autoConvert));
        }
      }
    } else if (wanted.kind() == Kind.BOOL
        && node.isTextual()
        && node.asText().matches("true|false")) {
      return BooleanNode.valueOf(node.asText().equals("true"));
    }
    return autoConvert ? autoConverted(node, wanted.kind()) : node;
  }

  private static JsonNode autoConverted(JsonNode node, Kind wanted) {
    if (wanted.isNumber() && node.isBoolean()) {
      return IntNode.valueOf(node.booleanValue() ? 1 : 0);
    }
    if (wanted == Kind.BOOL && node.isNumber()) {
      return BooleanNode.valueOf(node.doubleValue() != 0);
    }
    // A number that no integer type holds stays as it is, and so fails.
    return wanted.isInteger() && node.isFloatingPointNumber() && Math.abs(node.doubleValue()) < 1e20
        ? BigIntegerNode.valueOf(
            Math.abs(node.doubleValue()) < 1 ? BigInteger.ZERO : node.bigIntegerValue())
        : node;
  }

  /** A List or Dict whose items cannot be NULL leaves out those that could not be converted. */
  static @Nullable Object withoutFailures(@Nullable Object value, Type type) {
    if (!(value instanceof Object[] items) || !type.kind().isContainer()) {
      return value;
    }
    return switch (type.kind()) {
      case LIST ->
          Arrays.stream(items)
              .filter(item -> stays(item, type.item(0)))
              .map(item -> withoutFailures(item, type.item(0)))
              .toArray();
      case DICT ->
          Arrays.stream(items)
              .map(Object[].class::cast)
              .filter(pair -> stays(pair[1], type.item(1)))
              .map(pair -> new Object[] {pair[0], withoutFailures(pair[1], type.item(1))})
              .toArray();
      default ->
          IntStream.range(0, items.length)
              .mapToObj(i -> withoutFailures(items[i], type.item(i)))
              .toArray();
    };
  }

  private static boolean stays(@Nullable Object item, Type type) {
    return item != null || type.optional() || type.kind().isDocument();
  }
}
