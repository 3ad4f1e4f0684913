package dev.streamq.connector.table;

import dev.streamq.connector.config.ReadSettings;
import org.jspecify.annotations.Nullable;

/** Lets whoever builds the job adjust each read as it becomes an operator, and name its state. */
@FunctionalInterface
public interface ReadHook {
  /** Leaves the read as its table declares it, with the planner's uid. */
  ReadHook NONE = declared -> new Binding(declared, null);

  Binding bind(ReadSettings declared);

  /** The read to run, and the uid of its operator. */
  record Binding(ReadSettings settings, @Nullable String uid) {}
}
