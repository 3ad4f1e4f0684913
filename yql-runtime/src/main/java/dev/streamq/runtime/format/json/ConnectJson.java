package dev.streamq.runtime.format.json;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.streamq.runtime.format.TimeCount;
import dev.streamq.runtime.format.ValueFit;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Decimals;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonMembers;
import dev.streamq.yql.value.json.JsonText;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Turns the JSON of Kafka Connect, which wraps a {@code payload} together with its {@code schema},
 * into ordinary JSON.
 */
public final class ConnectJson {
  public static final String SCHEMA = "schema";
  public static final String PAYLOAD = "payload";

  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
  private static final byte[] SCHEMA_KEY = Texts.bytes('"' + SCHEMA + '"');
  private static final byte[] PAYLOAD_KEY = Texts.bytes('"' + PAYLOAD + '"');

  /** In parts, since the build renames Kafka's packages in every string that starts with one. */
  private static final String DECIMAL =
      String.join(".", "org", "apache.kafka.connect.data.Decimal");

  private ConnectJson() {}

  /** Whether an object starts there whose first key is one of the wrapper's. */
  public static boolean mayStartAt(byte[] text, int start) {
    int at = start;
    while (at < text.length && (text[at] == '{' || (text[at] >= 0 && text[at] <= ' '))) {
      at++;
    }
    return standsAt(text, at, SCHEMA_KEY) || standsAt(text, at, PAYLOAD_KEY);
  }

  private static boolean standsAt(byte[] text, int at, byte[] key) {
    return at + key.length <= text.length
        && text[at + 1] == key[1]
        && Arrays.equals(text, at, at + key.length, key, 0, key.length);
  }

  public static boolean isWrapper(JsonNode value) {
    return value.size() == 2 && value.has(PAYLOAD) && value.has(SCHEMA);
  }

  /**
   * The payload, or the text itself if it is no wrapper or the user has declared the wrapper's own
   * keys.
   */
  static byte[] unwrapped(byte[] text, Type declared) {
    if (!mayStartAt(text, 0)) {
      return text;
    }
    JsonNode value;
    try (JsonParser in = JsonText.messageParser(text)) {
      in.nextToken();
      value = JsonText.tree(in);
    } catch (IOException e) {
      throw JsonText.invalid(e);
    }
    List<String> others =
        declared.names().stream()
            .filter(name -> !name.equals(SCHEMA) && !name.equals(PAYLOAD))
            .toList();
    // A table may have a column of its own with one of those names, as an outbox does.
    boolean wanted =
        others.size() == declared.names().size()
            || others.stream().anyMatch(value.path(PAYLOAD)::has);
    return isWrapper(value) && wanted
        ? JsonText.asWritten(plain(value.path(PAYLOAD), value.path(SCHEMA), declared))
        : text;
  }

  /**
   * The value with the declared spelling of each key, and with Connect's decimals and times as the
   * declared types read them. The schema is a missing node if there is none.
   */
  public static JsonNode plain(JsonNode value, JsonNode schema, Type declared) {
    Kind kind = declared.kind();
    if (value.isNull() || kind.isDocument()) {
      return value;
    }
    if (!kind.isContainer()) {
      return scalar(value, schema, kind);
    }
    if (value.isArray() && kind != Kind.TUPLE) {
      // Some change events have a list of rows where others have one.
      Type item = kind == Kind.LIST ? declared.item(0) : declared;
      return JSON.arrayNode()
          .addAll(
              value.valueStream().map(next -> plain(next, schema.path("items"), item)).toList());
    }
    if (value.isObject() && kind == Kind.DICT) {
      ObjectNode entries = JSON.objectNode();
      value.forEachEntry(
          (key, next) -> entries.set(key, plain(next, schema.path("values"), declared.item(1))));
      return entries;
    }
    return value instanceof ObjectNode object && kind == Kind.STRUCT
        ? struct(object, schema, declared)
        : value;
  }

  private static JsonNode struct(ObjectNode value, JsonNode schema, Type declared) {
    Map<String, JsonNode> schemas = new HashMap<>();
    schema.path("fields").forEach(field -> schemas.put(field.path("field").asText(), field));
    Set<String> keys = value.propertyStream().map(Map.Entry::getKey).collect(toSet());
    for (int i = 0; i < declared.names().size(); i++) {
      String key = JsonMembers.find(declared.names().get(i), declared.names(), keys);
      if (key != null && value.has(key)) {
        value.set(
            declared.names().get(i),
            plain(
                key.equals(declared.names().get(i)) ? value.get(key) : value.remove(key),
                schemas.getOrDefault(key, JSON.missingNode()),
                declared.item(i)));
      }
    }
    return value;
  }

  private static JsonNode scalar(JsonNode value, JsonNode schema, Kind kind) {
    String name = schema.path("name").asText();
    TimeCount time = TimeCount.named(name);
    if (time != null && value.isNumber() && value.canConvertToLong() && !kind.isNumber()) {
      String text = time.text(value.longValue());
      return text == null ? value : JSON.textNode(text);
    }
    boolean variable = name.equals(ValueFit.VARIABLE_DECIMAL);
    JsonNode digits = variable ? value.path("value") : value;
    if (digits.isTextual() && (variable || name.equals(DECIMAL))) {
      int scale = (variable ? value.path("scale") : schema.at("/parameters/scale")).asInt();
      return JSON.textNode(ValueFit.decimal(base64(digits), scale).toPlainString());
    }
    return value;
  }

  private static byte[] base64(JsonNode text) {
    try {
      return Base64.getDecoder().decode(text.textValue());
    } catch (IllegalArgumentException e) {
      throw new BadValueException(
          "Its schema says that "
              + Texts.quote(text.textValue())
              + " is a decimal in Base64, and it is not");
    }
  }

  /** The type that a wrapper's schema describes. */
  public static Type typeOf(JsonNode schema) {
    String name = schema.path("name").asText();
    if (name.equals(DECIMAL)) {
      return ValueFit.decimalType(Decimals.MAX_PRECISION, schema.at("/parameters/scale").asInt())
          .withOptional(true);
    }
    TimeCount time = TimeCount.named(name);
    Type type =
        time != null
            ? Type.of(time.kind())
            : switch (name) {
              case ValueFit.VARIABLE_DECIMAL -> ValueFit.ANY_DECIMAL;
              case ValueFit.ZONED_TIMESTAMP -> Type.TIMESTAMP64;
              default -> unnamed(schema);
            };
    return type.withOptional(true);
  }

  private static Type unnamed(JsonNode schema) {
    List<JsonNode> fields = schema.path("fields").valueStream().toList();
    return switch (schema.path("type").asText()) {
      case "int8", "int16", "int32", "int64" -> Type.INT64;
      case "float", "double" -> Type.DOUBLE;
      case "boolean" -> Type.BOOL;
      case "string", "bytes" -> Type.UTF8;
      case "array" -> Type.list(typeOf(schema.path("items")));
      case "struct" ->
          Type.struct(
              fields.stream().map(field -> field.path("field").asText()).toList(),
              fields.stream().map(ConnectJson::typeOf).toList());
      default -> Type.JSON;
    };
  }
}
