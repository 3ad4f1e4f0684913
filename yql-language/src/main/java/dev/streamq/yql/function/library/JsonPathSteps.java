package dev.streamq.yql.function.library;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the steps of a {@link JsonPath} do. A lax path passes over what is missing, and a strict one
 * fails on it.
 */
record JsonPathSteps(boolean strict) {
  /** Adds what it finds in one value to {@code found}. */
  interface Step {
    void apply(JsonNode value, JsonPath.Scope scope, List<JsonNode> found);
  }

  /** Both ends belong to it. {@code to} is null for a single index. */
  record Range(JsonPath.Part from, JsonPath.@Nullable Part to) {}

  /** A lax path takes an array for its items. */
  Iterable<JsonNode> unpacked(JsonNode value) {
    return value.isArray() && !strict ? value : List.of(value);
  }

  /** All members, if {@code name} is null. */
  Step member(@Nullable String name) {
    return (value, scope, found) -> {
      for (JsonNode owner : unpacked(value)) {
        if (name == null && owner.isObject()) {
          owner.forEach(found::add);
        } else if (name != null && owner.has(name)) {
          found.add(owner.get(name));
        } else {
          missing();
        }
      }
    };
  }

  /**
   * All items, if there are no ranges. A lax path takes any other value for an array of that one
   * item.
   */
  Step items(List<Range> ranges) {
    return (value, scope, found) -> {
      if (!value.isArray()) {
        missing();
      }
      JsonNode array = value.isArray() ? value : JsonNodeFactory.instance.arrayNode().add(value);
      if (ranges.isEmpty()) {
        array.forEach(found::add);
      }
      JsonPath.Scope inner = scope.upTo(array.size() - 1);
      for (Range range : ranges) {
        double from = Math.floor(number(range.from().in(inner)));
        double to = range.to() == null ? from : Math.floor(number(range.to().in(inner)));
        if (from < 0 || from > to || to > inner.last()) {
          missing();
        }
        for (int i = (int) Math.max(0, from); i <= Math.min(to, inner.last()); i++) {
          found.add(array.get(i));
        }
      }
    };
  }

  Step filter(JsonPath.Part test) {
    return (value, scope, found) -> {
      for (JsonNode item : unpacked(value)) {
        if (unlessFailed(test, scope.at(item)).equals(List.of(BooleanNode.TRUE))) {
          found.add(item);
        }
      }
    };
  }

  Step method(String name) {
    Function<JsonNode, List<JsonNode>> method =
        switch (name) {
          case "type" ->
              value ->
                  List.of(TextNode.valueOf(value.getNodeType().name().toLowerCase(Locale.ROOT)));
          case "size" -> value -> List.of(node(value.isArray() ? value.size() : 1));
          case "double" -> value -> List.of(parsed(value));
          case "ceiling" -> value -> List.of(node(Math.ceil(number(List.of(value)))));
          case "floor" -> value -> List.of(node(Math.floor(number(List.of(value)))));
          case "abs" -> value -> List.of(node(Math.abs(number(List.of(value)))));
          case "keyvalue" -> JsonPathSteps::pairs;
          default ->
              throw new BadValueException(
                  "A JSON path has no method "
                      + Texts.quote(name)
                      + ". It has type, size, double, ceiling, floor, abs and keyvalue");
        };
    boolean takesArrays = name.equals("type") || name.equals("size");
    return (value, scope, found) ->
        (takesArrays ? List.of(value) : unpacked(value))
            .forEach(item -> found.addAll(method.apply(item)));
  }

  private static JsonNode parsed(JsonNode value) {
    if (value.isTextual()
        && Scalars.parse(Texts.bytes(value.textValue()), Type.DOUBLE) instanceof Double number) {
      return node(number);
    }
    throw new BadValueException("The method double of a JSON path needs a string with a number");
  }

  private static List<JsonNode> pairs(JsonNode value) {
    if (!value.isObject()) {
      throw new BadValueException("The method keyvalue of a JSON path needs an object");
    }
    return value.properties().stream()
        .sorted(Map.Entry.comparingByKey())
        .<JsonNode>map(
            member ->
                JsonNodeFactory.instance
                    .objectNode()
                    .put("name", member.getKey())
                    .set("value", member.getValue()))
        .toList();
  }

  /** The unknown truth value, if the part fails. */
  static List<JsonNode> unlessFailed(JsonPath.Part part, JsonPath.Scope scope) {
    try {
      return part.in(scope);
    } catch (BadValueException e) {
      return List.of(NullNode.instance);
    }
  }

  static double number(List<JsonNode> values) {
    if (values.size() != 1 || !values.get(0).isNumber()) {
      throw new BadValueException("The JSON path computes with something other than one number");
    }
    return values.get(0).doubleValue();
  }

  static JsonNode node(double number) {
    if (!Double.isFinite(number)) {
      throw new BadValueException("The JSON path divides by zero, or gets too large a number");
    }
    return number == Math.rint(number) && Math.abs(number) < 1e15
        ? LongNode.valueOf((long) number)
        : DoubleNode.valueOf(number);
  }

  private void missing() {
    if (strict) {
      throw new BadValueException("The document lacks a step of the strict JSON path");
    }
  }
}
