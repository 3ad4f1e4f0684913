package dev.streamq.yql.value.json;

import static java.util.Objects.requireNonNull;

import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.Utf8;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The members of one JSON object, as {@link QuickJsonReader} has found them. Numbers are not boxed,
 * and strings stay in the message. It is valid until its reader reads the next object.
 */
public final class JsonSlots {
  private static final byte ABSENT = 0;
  private static final byte NULL = 1;

  /** An integer, a time, a Bool as 0 or 1, or the bits of a floating number. */
  private static final byte NUMBER = 2;

  /** A string without escapes. Its number holds where it begins and ends, with its quotes. */
  private static final byte PLAIN = 3;

  private static final byte ESCAPED = 4;
  private static final byte STRUCT = 5;
  private static final byte OBJECT = 6;

  private final JsonScanner in;
  private final Kind[] kinds;
  private final byte[] states;
  private final long[] numbers;
  private final @Nullable Object[] objects;
  private final @Nullable JsonSlots[] structs;

  /** {@code structs} has the slots of each member that is a Struct. */
  JsonSlots(JsonScanner in, Type struct, @Nullable JsonSlots[] structs) {
    this.in = in;
    this.kinds = struct.items().stream().map(Type::kind).toArray(Kind[]::new);
    this.states = new byte[kinds.length];
    this.numbers = new long[kinds.length];
    this.objects = new Object[kinds.length];
    this.structs = structs;
  }

  /** The size of the whole message. */
  public int messageBytes() {
    return in.text.length;
  }

  public boolean isNull(int member) {
    return states[member] <= NULL;
  }

  /** For a kind that {@link Kind#isHeldAsLong}. Arbitrary if the member is NULL. */
  public long number(int member) {
    return numbers[member];
  }

  public double real(int member) {
    return Double.longBitsToDouble(numbers[member]);
  }

  public boolean flag(int member) {
    return numbers[member] != 0;
  }

  /** For a Struct. If that is NULL, its slots hold arbitrary values. */
  public JsonSlots struct(int member) {
    return requireNonNull(structs[member]);
  }

  /** The member in the form that {@link Kind} describes. */
  public @Nullable Object value(int member) {
    return switch (states[member]) {
      case NUMBER -> boxed(member);
      case PLAIN -> built(member, Arrays.copyOfRange(in.text, from(member) + 1, to(member) - 1));
      case ESCAPED -> built(member, JsonEscapes.resolve(in.text, from(member) + 1, to(member) - 1));
      case STRUCT -> struct(member).values();
      case OBJECT -> objects[member];
      default -> null;
    };
  }

  public @Nullable Object[] values() {
    @Nullable Object[] values = new Object[states.length];
    for (int member = 0; member < values.length; member++) {
      values[member] = value(member);
    }
    return values;
  }

  /** Writes a string that is not NULL as JSON. */
  public void write(int member, JsonBytes out) {
    if (states[member] == PLAIN) {
      out.raw(in.text, from(member), to(member));
    } else {
      out.string((byte[]) requireNonNull(value(member)));
    }
  }

  /** Compares a string that is not NULL with another. */
  public int compare(int member, byte[] other) {
    return states[member] == PLAIN
        ? Arrays.compareUnsigned(in.text, from(member) + 1, to(member) - 1, other, 0, other.length)
        : Arrays.compareUnsigned((byte[]) value(member), other);
  }

  private Object boxed(int member) {
    if (kinds[member].isFloating()) {
      return real(member);
    }
    return kinds[member] == Kind.BOOL ? (Object) flag(member) : (Object) number(member);
  }

  /** A string is built only once, since a parsed document is found again by its array. */
  private Object built(int member, Object value) {
    objects[member] = value;
    states[member] = OBJECT;
    return value;
  }

  private int from(int member) {
    return (int) (numbers[member] >>> Integer.SIZE);
  }

  private int to(int member) {
    return (int) numbers[member];
  }

  void clear() {
    Arrays.fill(states, ABSENT);
  }

  boolean has(int member) {
    return states[member] != ABSENT;
  }

  void setNumber(int member, long number) {
    numbers[member] = number;
    states[member] = NUMBER;
  }

  /**
   * Takes up to 15 digits as an integer. Returns where they end, or -1 if the number has another
   * form or is above {@code max}.
   */
  int readDigits(int member, byte[] text, int at, long max) {
    long bytes = Digits.at(text, at);
    int count = Digits.count(bytes);
    if (count == 0 || (count > 1 && (byte) bytes == 0)) {
      return -1;
    }
    long value = Digits.append(0, bytes, count);
    int end = at + count;
    if (count == Long.BYTES) {
      bytes = Digits.at(text, end);
      count = Digits.count(bytes);
      value = Digits.append(value, bytes, count);
      end += count;
    }
    int next = JsonScanner.byteAt(text, end);
    setNumber(member, value);
    return value <= max && (next == ',' || next == '}') ? end : -1;
  }

  /** Takes a string of ASCII without escapes. Returns where it ends, or -1 if it is none. */
  int readAscii(int member, byte[] text, int at, boolean wanted) {
    int end = JsonScanner.byteAt(text, at) == '"' ? Utf8.plainEnd(text, at + 1) : text.length;
    numbers[member] = (long) at << Integer.SIZE | (end + 1);
    states[member] = wanted ? PLAIN : NULL;
    return JsonScanner.byteAt(text, end) == '"' ? end + 1 : -1;
  }

  /** Takes the string that the scanner has just read. One that is not wanted counts as NULL. */
  void setString(int member, boolean wanted) {
    numbers[member] = (long) in.start << Integer.SIZE | in.at;
    states[member] = !wanted ? NULL : in.plain ? PLAIN : ESCAPED;
  }

  void setStruct(int member) {
    states[member] = STRUCT;
  }

  void set(int member, @Nullable Object value) {
    if (value == null) {
      states[member] = NULL;
    } else if (value instanceof Long number) {
      setNumber(member, number);
    } else if (value instanceof Double real) {
      setNumber(member, Double.doubleToRawLongBits(real));
    } else if (value instanceof Boolean flag) {
      setNumber(member, flag ? 1 : 0);
    } else {
      built(member, value);
    }
  }
}
