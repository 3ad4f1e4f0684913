package dev.streamq.yql.value.json;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Utf8;
import java.util.Arrays;
import java.util.HexFormat;

/** The text of one JSON value, as it is written. */
public final class JsonBytes {
  private static final int USUAL_SIZE = 1024;
  private static final int KEPT_SIZE = 1 << 20;
  private static final int MAX_SIZE = 64 << 20;
  private static final int LONGEST_NUMBER = 20;
  private static final byte[] NULL = Texts.bytes("null");

  private byte[] bytes = new byte[USUAL_SIZE];
  private int size;

  public void clear() {
    size = 0;
    if (bytes.length > KEPT_SIZE) {
      bytes = new byte[USUAL_SIZE];
    }
  }

  public byte[] copy() {
    return Arrays.copyOf(bytes, size);
  }

  public void put(char ascii) {
    reserve(1);
    bytes[size++] = (byte) ascii;
  }

  public void putNull() {
    raw(NULL);
  }

  public void raw(byte[] text) {
    raw(text, 0, text.length);
  }

  public void number(long value) {
    reserve(LONGEST_NUMBER);
    size = NumberOutput.outputLong(value, bytes, size);
  }

  public void string(byte[] text) {
    put('"');
    int copied = 0;
    int at = Utf8.plainEnd(text, 0);
    while (at < text.length) {
      if (text[at] >= 0) {
        raw(text, copied, at);
        escape(text[at]);
        copied = ++at;
      } else {
        at += validLength(text, at);
      }
      if (at < text.length && text[at] >= 0) {
        at = Utf8.plainEnd(text, at);
      }
    }
    raw(text, copied, at);
    put('"');
  }

  private static int validLength(byte[] text, int at) {
    int length = Utf8.lengthAt(text, at);
    if (length == 0) {
      throw new BadValueException(
          "JSON cannot hold the string "
              + Texts.quote(Texts.string(text))
              + ", which is not UTF-8. Encode it, as with String::Base64Encode");
    }
    return length;
  }

  private void escape(byte ascii) {
    put('\\');
    int named = "\"\\\b\f\n\r\t".indexOf(ascii);
    if (named >= 0) {
      put("\"\\bfnrt".charAt(named));
    } else {
      raw(Texts.bytes("u00" + HexFormat.of().toHexDigits(ascii)));
    }
  }

  void raw(byte[] text, int from, int to) {
    reserve(to - from);
    System.arraycopy(text, from, bytes, size, to - from);
    size += to - from;
  }

  private void reserve(int more) {
    if (more > bytes.length - size) {
      if (more > MAX_SIZE - size) {
        throw new BadValueException("A JSON text would be longer than the limit of 64 MiB");
      }
      bytes = Arrays.copyOf(bytes, Math.max(size + more, Math.min(MAX_SIZE, 2 * bytes.length)));
    }
  }
}
