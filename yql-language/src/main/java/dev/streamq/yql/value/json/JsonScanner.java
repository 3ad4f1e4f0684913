package dev.streamq.yql.value.json;

import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Utf8;
import java.util.Arrays;
import java.util.HexFormat;

/**
 * Steps through the bytes of JSON. A step that returns false has met something invalid or unusual,
 * and leaves the position undefined. The caller then falls back to the full parser.
 */
final class JsonScanner {
  static final int END = -1;

  /** What is deeper or longer is left to the parser that enforces the limits. */
  static final int MAX_DEPTH = 64;

  static final int MAX_NAME = 256;

  private static final int MAX_NUMBER = 64;
  private static final int DIGITS_OF_ANY_LONG = 18;
  private static final int DIGITS_OF_ANY_DOUBLE = 15;

  private static final byte[] TRUE = Texts.bytes("true");
  private static final byte[] FALSE = Texts.bytes("false");
  private static final byte[] NULL = Texts.bytes("null");

  byte[] text = new byte[0];
  int at;

  /** Where the last string, with its quotes, or the last number began. */
  int start;

  /** Whether the last string has no escape, or the last number is {@link #integer}. */
  boolean plain;

  long integer;

  void reset(byte[] message) {
    text = message;
    at = 0;
  }

  /** Moves to the next byte that is no blank, and returns it or {@link #END}. */
  int peek() {
    for (; at < text.length; at++) {
      int next = text[at] & 0xFF;
      if (next > ' ' || (next != ' ' && next != '\n' && next != '\r' && next != '\t')) {
        return next;
      }
    }
    return END;
  }

  /** The byte there, or {@link #END}. */
  static int byteAt(byte[] text, int at) {
    return at < text.length ? text[at] : END;
  }

  /** Passes over the one space that many producers put after a colon or a comma. */
  static int afterSpace(byte[] text, int at) {
    return byteAt(text, at) == ' ' ? at + 1 : at;
  }

  boolean take(char expected) {
    if (peek() != expected) {
      return false;
    }
    at++;
    return true;
  }

  /**
   * Reads a member's name. Refuses a name with an escape, which could be another spelling of a
   * declared name.
   */
  boolean name() {
    return peek() == '"' && string() && plain && at - start <= MAX_NAME;
  }

  /** Reads a string. The scanner must be at its opening quote. */
  boolean string() {
    start = at;
    plain = true;
    int next = Utf8.plainEnd(text, at + 1);
    while (next < text.length && text[next] != '"') {
      int length = text[next] == '\\' ? escapeLength(next) : Utf8.lengthAt(text, next);
      if (length == 0) {
        return false;
      }
      next += length;
      if (next < text.length && text[next] >= 0) {
        next = Utf8.plainEnd(text, next);
      }
    }
    at = next + 1;
    return next < text.length;
  }

  private int escapeLength(int backslash) {
    plain = false;
    int letter = byteAt(backslash + 1);
    if (letter != 'u') {
      return letter > 0 && JsonEscapes.LETTERS.indexOf(letter) >= 0 ? 2 : 0;
    }
    for (int i = 2; i < 6; i++) {
      if (!HexFormat.isHexDigit(byteAt(backslash + i))) {
        return 0;
      }
    }
    return 6;
  }

  boolean number() {
    start = at;
    int first = byteAt(at) == '-' ? at + 1 : at;
    int end = first;
    long value = 0;
    int digits;
    do {
      long bytes = Digits.at(text, end);
      digits = Digits.count(bytes);
      value = Digits.append(value, bytes, digits);
      end += digits;
    } while (digits == Long.BYTES);
    at = end;
    if (end == first || (text[first] == '0' && end > first + 1)) {
      return false;
    }
    integer = first == start ? value : -value;
    int next = byteAt(end);
    plain = end - first <= DIGITS_OF_ANY_LONG && next != '.' && (next | ' ') != 'e';
    return plain || fractionAndExponent();
  }

  /**
   * The last number, if it has so few digits that one division gives the nearest Double. Otherwise
   * NaN.
   */
  double shortReal() {
    boolean negative = text[start] == '-';
    long digits = 0;
    int scale = 0;
    for (int i = negative ? start + 1 : start; i < at; i++) {
      if (text[i] == '.') {
        scale = at - i - 1;
      } else if (isDigit(text[i]) && at - start <= DIGITS_OF_ANY_DOUBLE) {
        digits = 10 * digits + (text[i] - '0');
      } else {
        return Double.NaN;
      }
    }
    return negative && digits == 0
        ? Double.NaN
        : (double) (negative ? -digits : digits) / Digits.POWERS_OF_TEN[scale];
  }

  private boolean fractionAndExponent() {
    if (byteAt(at) == '.' && !digits(at + 1)) {
      return false;
    }
    if ((byteAt(at) | ' ') == 'e'
        && !digits(byteAt(at + 1) == '+' || byteAt(at + 1) == '-' ? at + 2 : at + 1)) {
      return false;
    }
    return at - start <= MAX_NUMBER;
  }

  private boolean digits(int from) {
    at = from;
    while (isDigit(byteAt(at))) {
      at++;
    }
    return at > from;
  }

  /** Checks and skips one value. The caller checks what follows it. */
  boolean skip(int depth) {
    return switch (peek()) {
      case '"' -> string();
      case 't' -> word(TRUE);
      case 'f' -> word(FALSE);
      case 'n' -> word(NULL);
      case '{' -> depth < MAX_DEPTH && skipItems('}', depth + 1);
      case '[' -> depth < MAX_DEPTH && skipItems(']', depth + 1);
      default -> number();
    };
  }

  private boolean skipItems(char closing, int depth) {
    at++;
    if (take(closing)) {
      return true;
    }
    do {
      if ((closing == '}' && !(name() && take(':'))) || !skip(depth)) {
        return false;
      }
    } while (take(','));
    return take(closing);
  }

  private boolean word(byte[] word) {
    at += word.length;
    return at <= text.length && Arrays.equals(text, at - word.length, at, word, 0, word.length);
  }

  private int byteAt(int index) {
    return byteAt(text, index);
  }

  private static boolean isDigit(int next) {
    return next >= '0' && next <= '9';
  }
}
