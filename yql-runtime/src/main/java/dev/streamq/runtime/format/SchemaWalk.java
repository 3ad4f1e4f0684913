package dev.streamq.runtime.format;

import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Type;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;

/** Bounds the depth and the size of a schema while its type is worked out. */
public final class SchemaWalk {
  private static final int MAX_DEPTH = 100;
  private static final int MAX_PARTS = 10_000;

  private final Deque<Object> open = new ArrayDeque<>();
  private int parts;

  /** The type of a part of a schema. It is Json where the part is inside itself. */
  public Type typeOf(Object part, Supplier<Type> type) {
    if (open.stream().anyMatch(outer -> outer.equals(part))) {
      return Type.JSON;
    }
    if (++parts > MAX_PARTS) {
      throw new BadValueException(
          "The schema has more than "
              + MAX_PARTS
              + " nested types. Declare the columns that are needed in a SCHEMA");
    }
    requireShallow(open.size());
    open.push(part);
    Type found = type.get();
    open.pop();
    return found;
  }

  public static void requireShallow(int depth) {
    if (depth >= MAX_DEPTH) {
      throw new BadValueException("It is nested deeper than the limit of " + MAX_DEPTH);
    }
  }
}
