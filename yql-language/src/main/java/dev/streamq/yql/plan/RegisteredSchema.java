package dev.streamq.yql.plan;

import java.util.List;

/**
 * A schema as a schema registry holds it.
 *
 * @param format AVRO, PROTOBUF or JSON_SCHEMA
 * @param references all that it refers to, each after those that it needs itself
 */
public record RegisteredSchema(
    int id, MessageFormat format, String text, List<Reference> references) {
  /** Another schema, under the name by which it is referred to. */
  public record Reference(String name, String text) {}
}
