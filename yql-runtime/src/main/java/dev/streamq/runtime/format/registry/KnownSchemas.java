package dev.streamq.runtime.format.registry;

import dev.streamq.error.StreamQException;
import dev.streamq.yql.plan.InputSchemas;
import dev.streamq.yql.plan.OutputSchema;
import dev.streamq.yql.plan.RegisteredSchema;
import dev.streamq.yql.value.BadValueException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Asks the registry, and in an outage answers from what the plan holds or this process has seen.
 * The registry comes first, since one that was set up anew gives its ids to other schemas.
 */
public final class KnownSchemas {
  private static final int MAX_KEPT = 10_000;
  private static final Map<List<Object>, Object> ANSWERS = new ConcurrentHashMap<>();

  private KnownSchemas() {}

  static Optional<RegisteredSchema> byId(
      RegistryAccess registry, int id, @Nullable InputSchemas planned) {
    List<Object> key = List.of(registry.url(), id);
    try {
      return new SchemaRegistry(registry).byId(id).map(schema -> kept(key, schema));
    } catch (RegistryUnavailableException e) {
      return Optional.of(
          Optional.ofNullable((RegisteredSchema) ANSWERS.get(key))
              .or(
                  () ->
                      Stream.ofNullable(planned)
                          .filter(input -> input.registry().equals(registry.url()))
                          .flatMap(input -> input.versions().stream())
                          .filter(schema -> schema.id() == id)
                          .findFirst())
              .orElseThrow(() -> e));
    }
  }

  /** Registers the schema if that has not happened. */
  public static int idOf(RegistryAccess registry, OutputSchema schema) {
    List<Object> key = List.of(registry.url(), schema.subject(), schema.text());
    try {
      return kept(key, new SchemaRegistry(registry).register(schema));
    } catch (RegistryUnavailableException e) {
      return Optional.ofNullable((Integer) ANSWERS.get(key))
          .or(
              () ->
                  Optional.ofNullable(schema.id())
                      .filter(id -> schema.registry().equals(registry.url())))
          .orElseThrow(() -> e);
    } catch (BadValueException e) {
      throw StreamQException.invalid(
          "Cannot write " + schema.format().title() + ": " + e.getMessage() + ".");
    }
  }

  private static <T> T kept(List<Object> key, T answer) {
    if (ANSWERS.size() >= MAX_KEPT) {
      ANSWERS.clear();
    }
    ANSWERS.put(key, answer);
    return answer;
  }
}
