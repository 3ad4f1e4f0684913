package dev.streamq.runtime.format.guess;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.streamq.runtime.format.MessageText;
import dev.streamq.runtime.format.json.ConnectJson;
import dev.streamq.runtime.format.json.JsonObjects;
import dev.streamq.yql.function.Coercions;
import dev.streamq.yql.value.Decimals;
import dev.streamq.yql.value.Fields;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The types that some JSON values have in common. */
final class JsonTypes {
  /** What is deeper is left as Json. */
  private static final int MAX_DEPTH = 8;

  /** An object with more keys is a map of its own data, and is left as Json. */
  private static final int MAX_MEMBERS = 100;

  private JsonTypes() {}

  /** Of the objects in the messages. Empty if there are none. */
  static Optional<Type> ofRows(List<byte[]> messages) {
    return messages.stream()
        .flatMap(message -> FormatGuess.unlessBad(() -> rowsOf(message)).stream())
        .flatMap(List::stream)
        .filter(row -> row.kind() == Kind.STRUCT)
        .reduce(JsonTypes::members);
  }

  private static List<Type> rowsOf(byte[] message) {
    List<Type> rows = new ArrayList<>();
    JsonObjects.forEachValue(
        MessageText.asJson(message),
        in -> {
          JsonNode row = JsonText.tree(in);
          if (!ConnectJson.isWrapper(row)) {
            rows.add(of(row, 0));
          } else {
            rows.add(
                !row.path(ConnectJson.SCHEMA).has("fields")
                    ? of(row.path(ConnectJson.PAYLOAD), 0)
                    : ConnectJson.typeOf(row.path(ConnectJson.SCHEMA)));
          }
        });
    return rows;
  }

  private static Type of(JsonNode value, int depth) {
    if (value.isContainerNode() && depth == MAX_DEPTH) {
      return Type.JSON;
    }
    return switch (value.getNodeType()) {
      case BOOLEAN -> Type.BOOL;
      case NUMBER -> ofNumber(value.asText());
      case STRING -> ofText(value.textValue());
      case ARRAY ->
          Type.list(
              value
                  .valueStream()
                  .map(item -> of(item, depth + 1))
                  .reduce(Type.NULL, JsonTypes::common));
      case OBJECT ->
          Type.struct(
              value.propertyStream().map(Map.Entry::getKey).toList(),
              value.valueStream().map(member -> of(member, depth + 1)).toList());
      default -> Type.NULL;
    };
  }

  static Type ofNumber(String text) {
    if (!text.matches("-?[0-9]+")) {
      return Type.DOUBLE;
    }
    return Stream.of(Type.INT64, Decimals.widest(0))
        .filter(type -> Fields.parse(text, type) != null)
        .findFirst()
        .orElse(Type.JSON);
  }

  static Type ofText(String text) {
    Stream<Type> times =
        text.contains(":") ? Stream.of(Type.TIMESTAMP, Type.TIMESTAMP64) : Stream.of(Type.DATE32);
    return times
        .filter(type -> Times.parseInstant(text, type.kind()) != null)
        .findFirst()
        .orElse(Type.STRING);
  }

  static Type common(Type one, Type other) {
    Kind left = one.kind();
    Kind right = other.kind();
    if (left == Kind.STRUCT && right == Kind.STRUCT) {
      Type both = members(one, other);
      return both.items().size() > MAX_MEMBERS ? Type.JSON : both;
    }
    if (left == Kind.LIST && right == Kind.LIST) {
      return Type.list(common(one.item(0), other.item(0)));
    }
    if (left == Kind.JSON || right == Kind.JSON) {
      return Type.JSON;
    }
    boolean quoted = Stream.of(left, right).allMatch(kind -> kind.isString() || kind.isInstant());
    // A Timestamp column takes no bare date.
    Type common =
        quoted && left.unit() != right.unit()
            ? null
            : Coercions.common(one.erased(), other.erased());
    return requireNonNullElse(common, quoted ? Type.STRING : Type.JSON);
  }

  private static Type members(Type one, Type other) {
    Map<String, Type> members = new LinkedHashMap<>();
    for (Type struct : List.of(one, other)) {
      IntStream.range(0, struct.names().size())
          .forEach(i -> members.merge(struct.names().get(i), struct.item(i), JsonTypes::common));
    }
    return Type.struct(List.copyOf(members.keySet()), List.copyOf(members.values()));
  }
}
