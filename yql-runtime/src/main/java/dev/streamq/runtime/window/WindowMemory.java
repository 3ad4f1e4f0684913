package dev.streamq.runtime.window;

import static java.util.Objects.requireNonNullElse;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The heap that one subtask of a window may use, in estimated bytes.
 *
 * @param cache for all keys together
 * @param key for one key; null for an eighth of the JVM's heap, and at least 128 MiB
 */
public record WindowMemory(long cache, @Nullable Long key) implements Serializable {
  public static final String KEY_SETTING = "streamq.window.max-key-size";

  /** Ask in the JVM that runs the window. */
  long keyLimit() {
    return requireNonNullElse(key, Math.max(128 << 20, Runtime.getRuntime().maxMemory() / 8));
  }
}
