package dev.streamq.yql.value.json;

import dev.streamq.yql.value.Utf8;
import java.util.stream.LongStream;

/** Reads decimal digits eight at a time. */
final class Digits {
  static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> 10 * power).limit(16).toArray();

  private Digits() {}

  /** The eight bytes from there on, in which a digit is its value and any other byte is above 9. */
  static long at(byte[] text, int at) {
    return Utf8.word(text, at) ^ (Utf8.ONES * '0');
  }

  /** How many digits they start with. */
  static int count(long bytes) {
    return Long.numberOfTrailingZeros((bytes | (bytes + Utf8.ONES * 0x76)) & (Utf8.ONES << 7)) >> 3;
  }

  /** The number that is {@code before} followed by the first {@code count} digits. */
  static long append(long before, long bytes, int count) {
    long digits = count == 0 ? 0 : bytes << (-count * Byte.SIZE);
    long pairs = ((digits * (1 + (10 << 8))) >>> 8) & 0x00FF00FF00FF00FFL;
    long fours = ((pairs * (1 + (100 << 16))) >>> 16) & 0x0000FFFF0000FFFFL;
    return before * POWERS_OF_TEN[count] + ((fours * (1 + (10_000L << 32))) >>> 32);
  }
}
