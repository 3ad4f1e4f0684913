package dev.streamq.yql.value;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Looks through UTF-8 without decoding it, eight bytes at a time where it can. */
public final class Utf8 {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** A 1 in each byte. */
  public static final long ONES = 0x0101010101010101L;

  private Utf8() {}

  /** Eight bytes, of which the first is the lowest. Beyond the end they are zero. */
  public static long word(byte[] text, int at) {
    int last = text.length - Long.BYTES;
    if (at <= last) {
      return (long) WORDS.get(text, at);
    }
    if (at >= text.length) {
      return 0;
    }
    if (last >= 0) {
      return (long) WORDS.get(text, last) >>> (Byte.SIZE * (at - last));
    }
    long word = 0;
    for (int i = text.length - 1; i >= at; i--) {
      word = word << Byte.SIZE | (text[i] & 0xFF);
    }
    return word;
  }

  /**
   * The index of the first byte that is a quote, a backslash, a control character or not ASCII, or
   * else the text's length.
   */
  public static int plainEnd(byte[] text, int from) {
    for (int at = from; ; at += Long.BYTES) {
      long word = word(text, at);
      // A borrow in the subtractions can mark a plain byte, but only after a correctly marked byte,
      // so the first mark is always right.
      long marks =
          (word
                  | (word - ONES * ' ')
                  | ((word ^ (ONES * '"')) - ONES)
                  | ((word ^ (ONES * '\\')) - ONES))
              & (ONES << 7);
      if (marks != 0) {
        return at + (Long.numberOfTrailingZeros(marks) >> 3);
      }
    }
  }

  /** The length of the character beyond ASCII that starts there, or 0 if it is malformed. */
  public static int lengthAt(byte[] text, int at) {
    int length = Integer.numberOfLeadingZeros(~text[at] << 24);
    if (length < 2 || length > 4 || at + length > text.length) {
      return 0;
    }
    int point = text[at] & (0x7F >> length);
    for (int i = 1; i < length; i++) {
      if ((text[at + i] & 0xC0) != 0x80) {
        return 0;
      }
      point = point << 6 | (text[at + i] & 0x3F);
    }
    return length == lengthOf(point) ? length : 0;
  }

  private static int lengthOf(int point) {
    if (point < 0x800) {
      return point < 0x80 ? 1 : 2;
    }
    if (point < 0x10000) {
      return Character.isSurrogate((char) point) ? 0 : 3;
    }
    return point <= Character.MAX_CODE_POINT ? 4 : 0;
  }
}
