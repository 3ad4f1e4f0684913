package dev.streamq.job.compile;

import static java.util.stream.Collectors.joining;

import dev.streamq.error.StreamQException;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.runtime.format.ChangeEvents;
import dev.streamq.runtime.format.registry.RegistryAccess;
import dev.streamq.runtime.format.registry.RegistryUnavailableException;
import dev.streamq.runtime.format.registry.SchemaLanguage;
import dev.streamq.runtime.format.registry.SchemaRegistry;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.compiler.TopicSchemas;
import dev.streamq.yql.plan.InputSchemas;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.plan.OutputSchema;
import dev.streamq.yql.plan.RegisteredSchema;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Type;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What the schema registries have now. */
public record RegistrySchemas(DataSources sources) implements TopicSchemas {
  /** How many of a subject's versions a plan keeps for outages. */
  private static final int KEPT_VERSIONS = 10;

  @Override
  public Optional<TopicSchemas.Found> find(
      KafkaCluster cluster, String subject, MessageFormat format) {
    RegistryAccess registry = registryOf(cluster);
    List<RegisteredSchema> versions =
        ask(() -> new SchemaRegistry(registry).versions(subject, KEPT_VERSIONS));
    return versions.isEmpty()
        ? Optional.empty()
        : Optional.of(found(new InputSchemas(registry.url(), subject, versions), format));
  }

  static TopicSchemas.Found found(InputSchemas schemas, MessageFormat format) {
    requireOf(format, schemas.newest(), schemas.subject());
    Type type = SchemaLanguage.of(format).typeOf(schemas.newest());
    if (!format.isChange()) {
      return new TopicSchemas.Found(type, schemas);
    }
    return new TopicSchemas.Found(
        ChangeEvents.rowOf(type)
            .orElseThrow(
                () ->
                    new BadValueException(
                        "the subject "
                            + Quoting.string(schemas.subject())
                            + " has no `before`, `after` and `op`, so it is not of change events. Use FORMAT = avro")),
        schemas);
  }

  private static void requireOf(MessageFormat format, RegisteredSchema schema, String subject) {
    if (schema.format() != format.registered()) {
      throw new BadValueException(
          "the subject "
              + Quoting.string(subject)
              + " is "
              + schema.format().title()
              + ". Use that format, or another subject");
    }
  }

  @Override
  public OutputSchema output(
      KafkaCluster cluster, String subject, MessageFormat format, Type type) {
    RegistryAccess access = registryOf(cluster);
    SchemaRegistry registry = new SchemaRegistry(access);
    return ask(
        () -> {
          RegisteredSchema previous =
              registry.versions(subject, 1).stream().findFirst().orElse(null);
          if (previous != null) {
            requireOf(format, previous, subject);
          }
          SchemaLanguage language = SchemaLanguage.of(format);
          String text = language.schemaFor(type, previous);
          try {
            return registry.checked(new OutputSchema(access.url(), subject, format, text, null));
          } catch (BadValueException e) {
            throw previous == null
                ? e
                : new BadValueException(
                    e.getMessage()
                        + differences(
                            language.typeOf(previous),
                            language.typeOf(new RegisteredSchema(0, format, text, List.of()))));
          }
        });
  }

  /** Not every registry says why it refuses a schema. */
  private static String differences(Type before, Type after) {

    String changed =
        Stream.concat(before.names().stream(), after.names().stream())
            .distinct()
            .filter(name -> !typeIn(before, name).equals(typeIn(after, name)))
            .map(
                name ->
                    Quoting.name(name)
                        + " was "
                        + typeIn(before, name)
                        + " and would be "
                        + typeIn(after, name))
            .collect(joining(", "));
    return changed.isEmpty() ? "" : ". Of its fields, " + changed;
  }

  private RegistryAccess registryOf(KafkaCluster cluster) {
    return Optional.ofNullable(sources.registry(cluster)).orElseThrow(TopicSchemas::missing);
  }

  /** Reports an outage as a statement's error. */
  static <T> T ask(Supplier<T> question) {
    try {
      return question.get();
    } catch (RegistryUnavailableException e) {
      throw new StreamQException(StreamQException.Code.UNAVAILABLE, String.valueOf(e.getMessage()));
    }
  }

  private static String typeIn(Type struct, String name) {
    return struct.names().contains(name)
        ? struct.item(struct.names().indexOf(name)).erased().toString()
        : "absent";
  }
}
