package dev.streamq.value;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/** Makes values into hash keys: a character for each byte of their stored form. */
public final class Keys {
  private final DataOutputSerializer buffer = new DataOutputSerializer(64);

  /** Equal values give equal bytes. The array is used up. */
  public byte[] encode(@Nullable Object[] values) {
    buffer.clear();
    for (int i = 0; i < values.length; i++) {
      values[i] = withoutNegativeZero(values[i]);
    }
    try {
      ValueCodec.write(values, buffer);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return buffer.getCopyOfBuffer();
  }

  private static @Nullable Object withoutNegativeZero(@Nullable Object value) {
    if (value instanceof Object[] items) {
      return Arrays.stream(items).map(Keys::withoutNegativeZero).toArray();
    }
    return value instanceof Double number ? (Object) (number + 0.0) : value;
  }

  public static Object[] decode(String key) {
    try {
      return ValueCodec.readItems(new DataInputDeserializer(Texts.fromRaw(key)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
