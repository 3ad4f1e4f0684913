package dev.streamq.yql.value.json;

import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Utf8;
import java.util.Arrays;
import java.util.HexFormat;

/** Resolves the escapes of a JSON string that {@link JsonScanner} has checked. */
final class JsonEscapes {
  static final String LETTERS = "\"\\/bfnrt";
  private static final String MEANINGS = "\"\\/\b\f\n\r\t";
  private static final int UNICODE_LENGTH = 6;

  private JsonEscapes() {}

  /** The bounds are those of the string without its quotes. */
  static byte[] resolve(byte[] text, int from, int to) {
    // No escape is shorter than what it stands for.
    byte[] out = new byte[to - from];
    int size = 0;
    for (int at = from; at < to; ) {
      if (text[at] != '\\') {
        int end = Math.max(at + 1, Utf8.plainEnd(text, at));
        System.arraycopy(text, at, out, size, end - at);
        size += end - at;
        at = end;
      } else if (text[at + 1] != 'u') {
        out[size++] = (byte) MEANINGS.charAt(LETTERS.indexOf(text[at + 1]));
        at += 2;
      } else {
        // A run of them is converted together, since two may be one character.
        StringBuilder run = new StringBuilder();
        for (; text[at] == '\\' && text[at + 1] == 'u'; at += UNICODE_LENGTH) {
          run.append(unit(text, at + 2));
        }
        byte[] bytes = Texts.wellFormed(run.toString());
        System.arraycopy(bytes, 0, out, size, bytes.length);
        size += bytes.length;
      }
    }
    return Arrays.copyOf(out, size);
  }

  private static char unit(byte[] text, int from) {
    int unit = 0;
    for (int at = from; at < from + 4; at++) {
      unit = unit << 4 | HexFormat.fromHexDigit(text[at]);
    }
    return (char) unit;
  }
}
