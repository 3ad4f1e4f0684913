package dev.streamq.function;

import static java.util.Objects.requireNonNull;

import dev.streamq.row.Row;
import dev.streamq.value.BadValueException;
import dev.streamq.value.Texts;
import org.jspecify.annotations.Nullable;

/** The values of a call's arguments for one row. */
final class Values {
  /** The most bytes in a string, and items in a list, that a function makes. */
  static final int MAX_STRING = 64 << 20;

  static final int MAX_LIST = 1 << 20;

  final @Nullable Object[] items;
  Row row = Row.EMPTY;

  Values(int count) {
    items = new Object[count];
  }

  static int stringLength(long length) {
    if (length > MAX_STRING) {
      throw new BadValueException("A string would be longer than the limit of 64 MiB");
    }
    return (int) length;
  }

  static int listLength(long length) {
    if (length > MAX_LIST) {
      throw new BadValueException(
          "A list would be longer than the limit of " + MAX_LIST + " items");
    }
    return (int) length;
  }

  /** False if an optional argument is left out or NULL. */
  boolean has(int index) {
    return index < items.length && items[index] != null;
  }

  Object get(int index) {
    return requireNonNull(items[index]);
  }

  byte[] bytes(int index) {
    return (byte[]) get(index);
  }

  /** A character for each byte. */
  String raw(int index) {
    return Texts.raw(bytes(index));
  }

  String text(int index) {
    return Texts.string(bytes(index));
  }

  long integer(int index) {
    return (Long) get(index);
  }

  /**
   * A position or length, at most {@code max}. NULL and negative numbers give {@code otherwise}.
   */
  int size(int index, int max, int otherwise) {
    return has(index) && integer(index) >= 0 ? (int) Math.min(integer(index), max) : otherwise;
  }

  double real(int index) {
    return (Double) get(index);
  }

  boolean flag(int index, boolean otherwise) {
    return has(index) ? (Boolean) get(index) : otherwise;
  }

  Object[] list(int index) {
    return (Object[]) get(index);
  }
}
