package dev.streamq.runtime.format;

import org.jspecify.annotations.Nullable;

/** Decodes a key or a value that holds one value of a declared type. Only one thread may use it. */
@FunctionalInterface
public interface ValueReader {
  /** Throws {@link BadValueException} if anything would be misread. */
  @Nullable Object read(byte[] message);
}
