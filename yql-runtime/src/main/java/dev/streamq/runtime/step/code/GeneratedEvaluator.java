package dev.streamq.runtime.step.code;

import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.ValueCodec;
import dev.streamq.yql.value.json.JsonSlots;
import org.jspecify.annotations.Nullable;

/**
 * The superclass of generated code, with what that code calls. Such code may throw {@link
 * BadValueException} for any row, and the interpreter then computes that row. So the interpreter
 * alone decides what is an error.
 */
public abstract class GeneratedEvaluator implements Evaluator {
  /** Larger values are left to the interpreter, which keeps the budget of a row. */
  private static final long MAX_BYTES = 256 << 10;

  protected static @Nullable Object small(@Nullable Object value) {
    requireSmall(ValueCodec.weight(value, MAX_BYTES));
    return value;
  }

  protected static void requireSmall(long bytes) {
    require(bytes <= MAX_BYTES);
  }

  protected static void require(boolean usual) {
    if (!usual) {
      throw new BadValueException("Generated code leaves this row to the interpreter");
    }
  }

  protected static long asLong(@Nullable Object value) {
    return value == null ? 0 : (Long) value;
  }

  protected static double asDouble(@Nullable Object value) {
    return value == null ? 0 : (Double) value;
  }

  protected static boolean asBoolean(@Nullable Object value) {
    return value != null && (Boolean) value;
  }

  protected static @Nullable Object box(boolean isNull, long value) {
    return isNull ? null : value;
  }

  protected static @Nullable Object box(boolean isNull, double value) {
    return isNull ? null : value;
  }

  protected static @Nullable Object box(boolean isNull, boolean value) {
    return isNull ? null : value;
  }

  protected static @Nullable Object member(@Nullable Object struct, int index) {
    return struct == null ? null : ((Object[]) struct)[index];
  }

  protected static @Nullable Object member(boolean isNull, JsonSlots struct, int index) {
    return isNull ? null : struct.value(index);
  }
}
