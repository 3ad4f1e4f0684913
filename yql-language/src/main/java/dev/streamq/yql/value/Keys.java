package dev.streamq.yql.value;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Makes values into hash keys: a character for each byte of their stored form. */
public final class Keys {
  /** The library's streams would cost more than the rest of a row's way to its window. */
  private static final class Buffer extends OutputStream {
    byte[] bytes = new byte[64];
    int size;

    @Override
    public void write(int next) {
      reserve(1);
      bytes[size++] = (byte) next;
    }

    @Override
    public void write(byte[] more, int from, int length) {
      reserve(length);
      System.arraycopy(more, from, bytes, size, length);
      size += length;
    }

    private void reserve(int more) {
      if (more > bytes.length - size) {
        bytes = Arrays.copyOf(bytes, Math.max(size + more, 2 * size));
      }
    }
  }

  private final Buffer buffer = new Buffer();
  private final DataOutput out = new DataOutputStream(buffer);

  /** Equal values give equal bytes. This may overwrite the items of {@code values}. */
  public byte[] encode(@Nullable Object[] values) {

    buffer.size = 0;
    for (int i = 0; i < values.length; i++) {
      values[i] = withoutNegativeZero(values[i]);
    }
    try {
      ValueCodec.write(values, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Arrays.copyOf(buffer.bytes, buffer.size);
  }

  private static @Nullable Object withoutNegativeZero(@Nullable Object value) {
    if (value instanceof Object[] items) {
      return Arrays.stream(items).map(Keys::withoutNegativeZero).toArray();
    }
    return value instanceof Double number ? (Object) (number + 0.0) : value;
  }

  public static Object[] decode(String key) {
    try {
      return ValueCodec.readItems(
          new DataInputStream(new ByteArrayInputStream(Texts.fromRaw(key))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
