package dev.streamq.runtime.row;

import dev.streamq.yql.value.row.Row;
import org.jspecify.annotations.Nullable;

/**
 * The row that a task's thread is passing down its chain of operators. Flink SQL's rows have no
 * place for their origin, so it travels beside them.
 */
public final class CurrentRow {
  private static final ThreadLocal<@Nullable Row> OF_THREAD = new ThreadLocal<>();

  /** Marks a function that sets the current row before it emits. */
  public interface Setter {}

  private CurrentRow() {}

  /**
   * Only its origin and its time mean anything. Null for a row that stems from no single message.
   */
  public static @Nullable Row get() {
    return OF_THREAD.get();
  }

  public static void set(@Nullable Row row) {
    OF_THREAD.set(row);
  }
}
