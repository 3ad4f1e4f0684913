package dev.streamq.runtime.format.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.plan.OutputSchema;
import dev.streamq.yql.plan.RegisteredSchema;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * A client for Confluent's REST API. Each method throws {@link RegistryUnavailableException} in an
 * outage.
 */
public final class SchemaRegistry {
  private static final int MAX_REFERENCES = 200;
  private static final int MAX_REASON = 1000;
  private static final Map<MessageFormat, String> TYPES =
      Map.of(
          MessageFormat.AVRO,
          "AVRO",
          MessageFormat.PROTOBUF,
          "PROTOBUF",
          MessageFormat.JSON_SCHEMA,
          "JSON");

  private final RegistryHttp http;

  public SchemaRegistry(RegistryAccess access) {
    this.http = new RegistryHttp(access);
  }

  public Optional<RegisteredSchema> byId(int id) {
    return get("/schemas/ids/" + id).map(found -> schema(id, found));
  }

  /** At most so many, the newest first. Empty if there is no such subject. */
  public List<RegisteredSchema> versions(String subject, int most) {
    return get(path(subject) + "/versions").stream()
        .flatMap(JsonNode::valueStream)
        .map(JsonNode::asInt)
        .sorted(Comparator.reverseOrder())
        .limit(most)
        .flatMap(version -> get(path(subject) + "/versions/" + version).stream())
        .map(found -> schema(found.path("id").asInt(), found))
        .toList();
  }

  /** Empty if the subject does not have the schema. */
  public Optional<Integer> idOf(OutputSchema schema) {
    RegistryHttp.Answer answer = http.send(path(schema.subject()), request(schema));
    return answer.body().has("id")
        ? Optional.of(answer.body().path("id").asInt())
        : Optional.empty();
  }

  /**
   * The schema with its id, if its subject has it already. Throws {@link BadValueException} if the
   * subject would refuse it. It registers nothing.
   */
  public OutputSchema checked(OutputSchema schema) {
    Integer id = idOf(schema).orElse(null);
    if (id == null) {
      RegistryHttp.Answer answer =
          http.send(
              "/compatibility" + path(schema.subject()) + "/versions/latest?verbose=true",
              request(schema));
      if (!answer.isMissing() && !answer.body().path("is_compatible").asBoolean()) {
        throw refusal(schema, answer);
      }
    }
    return new OutputSchema(
        schema.registry(), schema.subject(), schema.format(), schema.text(), id);
  }

  /** Returns the schema's id. Throws {@link BadValueException} if the subject refuses it. */
  public int register(OutputSchema schema) {
    // A login that may not register can still write under a schema that is there.
    return idOf(schema)
        .orElseGet(
            () -> {
              RegistryHttp.Answer answer =
                  http.send(path(schema.subject()) + "/versions", request(schema));
              if (!answer.body().has("id")) {
                throw refusal(schema, answer);
              }
              return answer.body().path("id").asInt();
            });
  }

  private static BadValueException refusal(OutputSchema schema, RegistryHttp.Answer answer) {
    String reason =
        Stream.concat(
                answer.body().path("messages").valueStream(),
                Stream.of(answer.body().path("message")))
            .map(JsonNode::asText)
            .collect(joining(" "))
            .strip();
    return new BadValueException(
        "the registry finds the output's schema "
            + (answer.status() == 422 ? "invalid for" : "incompatible with")
            + " the subject "
            + Quoting.string(schema.subject())
            + (reason.isEmpty() ? "" : " (" + StringUtils.abbreviate(reason, MAX_REASON) + ")")
            + ". Give the columns the subject's names and types, write under another subject, or change the subject's compatibility");
  }

  private static JsonNode request(OutputSchema schema) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("schema", schema.text())
        .put("schemaType", TYPES.get(schema.format()));
  }

  private Optional<JsonNode> get(String path) {
    RegistryHttp.Answer answer = http.send(path, null);
    return answer.isMissing() || answer.isRefusal() ? Optional.empty() : Optional.of(answer.body());
  }

  private static String path(String subject) {
    return "/subjects/" + URLEncoder.encode(subject, UTF_8).replace("+", "%20");
  }

  private RegisteredSchema schema(int id, JsonNode found) {
    String type = found.path("schemaType").asText("AVRO");
    MessageFormat format =
        TYPES.keySet().stream()
            .filter(known -> type.equals(TYPES.get(known)))
            .findFirst()
            .orElseThrow(
                () ->
                    new BadValueException(
                        "The schema " + id + " is of the unknown type " + Texts.quote(type)));
    List<RegisteredSchema.Reference> references = new ArrayList<>();
    addReferences(found, new HashSet<>(), references);
    return new RegisteredSchema(id, format, found.path("schema").asText(), references);
  }

  private void addReferences(
      JsonNode schema, Set<String> seen, List<RegisteredSchema.Reference> references) {
    for (JsonNode reference : schema.path("references")) {
      String name = reference.path("name").asText();
      if (seen.size() == MAX_REFERENCES) {
        throw new BadValueException("Its schema refers to more than " + MAX_REFERENCES + " others");
      }
      if (seen.add(name)) {
        // A version that is marked as deleted still serves the schemas that refer to it.
        JsonNode found =
            get(path(reference.path("subject").asText())
                    + "/versions/"
                    + reference.path("version").asInt()
                    + "?deleted=true")
                .orElseThrow(
                    () ->
                        new BadValueException(
                            "Its schema refers to "
                                + Texts.quote(name)
                                + ", which the registry does not have"));
        addReferences(found, seen, references);
        references.add(new RegisteredSchema.Reference(name, found.path("schema").asText()));
      }
    }
  }
}
