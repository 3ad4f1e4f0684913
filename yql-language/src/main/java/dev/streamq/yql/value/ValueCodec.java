package dev.streamq.yql.value;

import static java.util.Objects.requireNonNull;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * Values as bytes, each behind a tag. Window state is stored in this form, so no tag ever changes.
 */
public final class ValueCodec {
  private static final int NULL = 0;
  private static final int FALSE = 1;
  private static final int TRUE = 2;
  private static final int LONG = 3;
  private static final int DOUBLE = 4;
  private static final int BYTES = 5;
  private static final int ITEMS = 6;
  private static final int DECIMAL = 7;

  /** A BigDecimal with its BigInteger. */
  private static final int DECIMAL_WEIGHT = 88;

  private ValueCodec() {}

  public static void write(@Nullable Object value, DataOutput out) throws IOException {
    if (value instanceof Long number) {
      out.writeByte(LONG);
      writeLong(number, out);
    } else if (value instanceof byte[] bytes) {
      out.writeByte(BYTES);
      writeBytes(bytes, out);
    } else if (value instanceof Double number) {
      out.writeByte(DOUBLE);
      out.writeDouble(number);
    } else if (value instanceof Object[] items) {
      out.writeByte(ITEMS);
      writeLong(items.length, out);
      for (Object item : items) {
        write(item, out);
      }
    } else if (value instanceof BigDecimal number) {
      out.writeByte(DECIMAL);
      writeBytes(number.unscaledValue().toByteArray(), out);
      out.writeByte(number.scale());
    } else if (value == null) {
      out.writeByte(NULL);
    } else {
      out.writeByte((Boolean) value ? TRUE : FALSE);
    }
  }

  public static @Nullable Object read(DataInput in) throws IOException {
    int tag = in.readByte();
    return switch (tag) {
      case NULL -> null;
      case FALSE, TRUE -> tag == TRUE;
      case LONG -> readLong(in);
      case DOUBLE -> in.readDouble();
      case BYTES -> readBytes(in);
      case DECIMAL -> new BigDecimal(new BigInteger(readBytes(in)), in.readByte());
      case ITEMS -> {
        @Nullable Object[] items = new Object[(int) readLong(in)];
        for (int i = 0; i < items.length; i++) {
          items[i] = read(in);
        }
        yield items;
      }
      default -> throw new IOException("A stored value has the unknown tag " + tag + ".");
    };
  }

  private static void writeBytes(byte[] bytes, DataOutput out) throws IOException {
    writeLong(bytes.length, out);
    out.write(bytes);
  }

  private static byte[] readBytes(DataInput in) throws IOException {
    byte[] bytes = new byte[(int) readLong(in)];
    in.readFully(bytes);
    return bytes;
  }

  public static Object[] readItems(DataInput in) throws IOException {
    return (Object[]) requireNonNull(read(in));
  }

  /** Seven bits a byte, with the sign in the lowest bit, so that small numbers are short. */
  public static void writeLong(long value, DataOutput out) throws IOException {
    long rest = (value << 1) ^ (value >> 63);
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      out.writeByte((int) rest | 0x80);
    }
    out.writeByte((int) rest);
  }

  public static long readLong(DataInput in) throws IOException {
    long bits = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in.readByte();
      bits |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return (bits >>> 1) ^ -(bits & 1);
      }
    }
  }

  /** Roughly the heap that a value takes. */
  public static long weight(@Nullable Object value) {
    return weight(value, Long.MAX_VALUE);
  }

  /**
   * Stops counting above {@code limit}, since a value that shares its parts can stand for a huge
   * one.
   */
  public static long weight(@Nullable Object value, long limit) {
    long weight = 24;
    if (value instanceof byte[] bytes) {
      weight += bytes.length;
    } else if (value instanceof BigDecimal) {
      weight += DECIMAL_WEIGHT;
    } else if (value instanceof Object[] items) {
      for (int i = 0; i < items.length && weight <= limit; i++) {
        weight += weight(items[i], limit - weight);
      }
    }
    return weight;
  }
}
