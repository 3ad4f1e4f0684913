package dev.streamq.yql.plan;

import java.util.List;

/**
 * The last versions of a registry's subject when a plan was compiled. They give defaults and
 * earlier names, and stand in for the registry while it does not answer.
 *
 * @param registry the URL of the registry whose ids they have
 * @param versions the newest first
 */
public record InputSchemas(String registry, String subject, List<RegisteredSchema> versions) {
  public RegisteredSchema newest() {
    return versions.get(0);
  }
}
