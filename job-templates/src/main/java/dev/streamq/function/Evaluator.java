package dev.streamq.function;

import dev.streamq.row.Row;
import dev.streamq.value.BadValueException;
import org.jspecify.annotations.Nullable;

/** A compiled expression. It may keep buffers, so only one thread may use it. */
@FunctionalInterface
public interface Evaluator {
  /** Throws {@link BadValueException} where YQL fails a row. */
  @Nullable Object eval(Row row);
}
