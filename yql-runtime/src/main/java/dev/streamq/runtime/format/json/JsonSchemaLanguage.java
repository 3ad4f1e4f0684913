package dev.streamq.runtime.format.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.streamq.runtime.format.SchemaWalk;
import dev.streamq.runtime.format.ValueReader;
import dev.streamq.runtime.format.Wanted;
import dev.streamq.runtime.format.registry.Framing;
import dev.streamq.runtime.format.registry.SchemaLanguage;
import dev.streamq.yql.plan.RegisteredSchema;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonText;
import dev.streamq.yql.value.json.JsonWriter;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * JSON Schema. It gives the columns, and messages are read as any JSON is: they are not validated
 * against it.
 */
public final class JsonSchemaLanguage implements SchemaLanguage {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  @Override
  public Type typeOf(RegisteredSchema schema) {
    Map<String, JsonNode> documents = new HashMap<>();
    schema
        .references()
        .forEach(other -> documents.put(other.name(), JsonText.parse(Texts.bytes(other.text()))));
    JsonNode root = JsonText.parse(Texts.bytes(schema.text()));
    return new Types(documents, new SchemaWalk(), root).of(root);
  }

  /** {@code document} is the one to which a reference that starts with # points. */
  private record Types(Map<String, JsonNode> documents, SchemaWalk walk, JsonNode document) {
    Type of(JsonNode schema) {
      return (schema.has("$ref") ? referred(schema.path("$ref").asText()) : own(schema))
          .withOptional(true);
    }

    private Type referred(String reference) {
      String[] parts = reference.split("#", 2);
      JsonNode other =
          parts[0].isEmpty() ? document : documents.getOrDefault(parts[0], JSON.missingNode());
      JsonNode schema = parts.length == 2 && parts[1].startsWith("/") ? other.at(parts[1]) : other;
      return walk.typeOf(schema, () -> new Types(documents, walk, other).of(schema));
    }

    private Type own(JsonNode schema) {
      List<JsonNode> choices =
          Stream.of("oneOf", "anyOf", "allOf")
              .flatMap(key -> schema.path(key).valueStream())
              .filter(choice -> !choice.path("type").asText().equals("null"))
              .toList();
      if (choices.size() == 1 && !schema.has("properties")) {
        return of(choices.get(0));
      }
      JsonNode given = schema.path("type");
      List<String> types =
          (given.isArray() ? given.valueStream() : Stream.of(given))
              .map(JsonNode::asText)
              .filter(type -> !type.equals("null"))
              .toList();
      return switch (types.size() == 1 ? types.get(0) : "") {
        case "boolean" -> Type.BOOL;
        case "integer" -> Type.INT64;
        case "number" -> Type.DOUBLE;
        case "string" ->
            Map.of("date-time", Type.TIMESTAMP64, "date", Type.DATE32)
                .getOrDefault(schema.path("format").asText(), Type.UTF8);
        case "array" ->
            schema.path("items").isObject() ? Type.list(of(schema.path("items"))) : Type.JSON;
        default -> object(schema);
      };
    }

    private Type object(JsonNode schema) {
      Map<String, Type> members = new LinkedHashMap<>();
      for (JsonNode part : schema.path("allOf")) {
        Type inherited = of(part);
        IntStream.range(0, inherited.names().size())
            .forEach(i -> members.put(inherited.names().get(i), inherited.item(i)));
      }
      schema.path("properties").forEachEntry((name, member) -> members.put(name, of(member)));
      if (!members.isEmpty()) {
        return Type.struct(List.copyOf(members.keySet()), List.copyOf(members.values()));
      }
      return schema.path("additionalProperties").isObject()
          ? Type.dict(Type.UTF8, of(schema.path("additionalProperties")))
          : Type.JSON;
    }
  }

  @Override
  public ValueReader reader(
      RegisteredSchema written, @Nullable RegisteredSchema newest, Wanted wanted) {
    ValueReader json = JsonFormat.single(wanted.type(), wanted.used(), wanted.times());
    return message -> json.read(Framing.payloadOf(message));
  }

  @Override
  public String schemaFor(Type type, @Nullable RegisteredSchema previous) {
    ObjectNode schema = JSON.objectNode().put("$schema", "http://json-schema.org/draft-07/schema#");
    return schema.setAll(present(type)).toString();
  }

  private static ObjectNode nullable(Type type) {
    ObjectNode schema = present(type);
    if (schema.has("type")) {
      schema.set("type", JSON.arrayNode().add("null").add(schema.path("type")));
    }
    return schema;
  }

  private static ObjectNode present(Type type) {
    ObjectNode schema = JSON.objectNode();
    Kind kind = type.kind();
    if (kind == Kind.STRUCT) {
      // Only an object that is closed may gain a property and stay compatible.
      ObjectNode members =
          schema.put("type", "object").put("additionalProperties", false).putObject("properties");
      IntStream.range(0, type.names().size())
          .forEach(i -> members.set(type.names().get(i), nullable(type.item(i))));
    } else if (kind == Kind.DICT && type.item(0).kind().isString()) {
      schema.put("type", "object").set("additionalProperties", nullable(type.item(1)));
    } else if (kind == Kind.LIST) {
      schema.put("type", "array").set("items", nullable(type.item(0)));
    } else if (kind.isInstant()) {
      schema.put("type", "string").put("format", kind.unit() == Times.DAY ? "date" : "date-time");
    } else if (!kind.isDocument() && kind != Kind.NULL) {
      schema.put("type", nameOf(kind));
    }
    return schema;
  }

  private static String nameOf(Kind kind) {
    if (kind.isNumber()) {
      return kind.isInteger() ? "integer" : "number";
    }
    if (kind.isContainer()) {
      return "array";
    }
    return kind == Kind.BOOL ? "boolean" : "string";
  }

  @Override
  public Function<Object, byte[]> writer(String schema, Type type) {
    return new JsonWriter(type, false)::write;
  }
}
