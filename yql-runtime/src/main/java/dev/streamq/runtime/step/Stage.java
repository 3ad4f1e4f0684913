package dev.streamq.runtime.step;

import dev.streamq.runtime.format.registry.RegistryAccess;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One of the stateless plan nodes that an operator runs.
 *
 * @param feedsWindow whether its rows reach a window. Only such a node processes replayed rows.
 * @param target null unless the node makes messages for a topic
 */
public record Stage(Task task, boolean feedsWindow, @Nullable Target target)
    implements Serializable {
  /** A topic, and how a client reaches it. {@code registry} is null unless its format needs one. */
  public record Target(
      String topic, Map<String, String> properties, @Nullable RegistryAccess registry)
      implements Serializable {}
}
