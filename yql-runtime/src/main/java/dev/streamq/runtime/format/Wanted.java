package dev.streamq.runtime.format;

import dev.streamq.yql.value.TimeSpelling;
import dev.streamq.yql.value.Type;
import java.util.function.IntPredicate;

/**
 * What a read wants of a message that has a schema of its own.
 *
 * @param used which members of a Struct must be built
 * @param stringIsBytes whether String stands for Flink SQL's BYTES, which gets a decimal as it is
 *     written and not as text
 */
public record Wanted(Type type, IntPredicate used, TimeSpelling times, boolean stringIsBytes) {
  public Wanted(Type type, IntPredicate used, TimeSpelling times) {
    this(type, used, times, false);
  }

  /** The same for the whole of the only column. */
  public Wanted onlyColumn() {
    return new Wanted(type.item(0), all -> true, times, stringIsBytes);
  }
}
