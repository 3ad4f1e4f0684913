package dev.streamq.yql.value.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.streamq.yql.value.Fields;
import dev.streamq.yql.value.IsoInstant;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.TimeSpelling;
import dev.streamq.yql.value.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A fast path that reads the rows of a typical message straight from its bytes. It either gives
 * what {@link JsonReader} would give, or gives up. So JsonReader alone decides what is invalid and
 * writes the errors. Only one thread may use it.
 */
public final class QuickJsonReader {
  private static final Object GIVEN_UP = new Object();

  private static final int INTEGER = 0;
  private static final int STRING = 1;
  private static final int ISO_TIME = 2;
  private static final int DOUBLE = 3;
  private static final int STRUCT = 4;
  private static final int OTHER = 5;

  private final JsonScanner in;

  /** Null if a value must be written in its type's own way, such as a number without quotes. */
  private final @Nullable TimeSpelling times;

  private final Type type;
  private final Kind kind;

  /** How a value of the type is usually written. */
  private final int usual;

  private final long max;

  private final boolean optional;
  private final boolean builds;
  private final int depth;
  private final QuickJsonReader[] items;
  private final MemberNames names;
  private final JsonSlots slots;
  private final int required;
  private final IsoInstant instants = new IsoInstant();

  /** Of the row's columns only the {@code wanted} need be built, but all are checked. */
  public QuickJsonReader(Type row, IntPredicate wanted, TimeSpelling times) {
    this(new JsonScanner(), times, row, true, wanted, 1);
  }

  private QuickJsonReader(
      JsonScanner in,
      @Nullable TimeSpelling times,
      Type type,
      boolean builds,
      IntPredicate wanted,
      int depth) {
    this.in = in;
    this.times = times;
    this.type = type;
    this.kind = type.kind();
    this.usual = usual(kind, times);
    this.max = kind.max();
    this.optional = type.optional();
    this.builds = builds;
    this.depth = depth;
    this.items = new QuickJsonReader[type.items().size()];
    Arrays.setAll(
        items,
        i ->
            new QuickJsonReader(
                in, times, type.item(i), builds && wanted.test(i), all -> true, depth + 1));
    this.names = new MemberNames(kind == Kind.STRUCT ? type.names() : List.of());
    this.slots =
        new JsonSlots(in, type, Stream.of(items).map(item -> item.slots).toArray(JsonSlots[]::new));
    this.required = (int) type.items().stream().filter(item -> !item.optional()).count();
  }

  /** A reader that converts nothing, for a caller with rules of its own. It reads no times. */
  public static QuickJsonReader literal(Type row) {
    return new QuickJsonReader(new JsonScanner(), null, row, true, all -> true, 1);
  }

  private static int usual(Kind kind, @Nullable TimeSpelling times) {
    if (kind.isInstant() && times != null && times.isIso(kind)) {
      return ISO_TIME;
    }
    if (kind.isInteger() || kind.isString()) {
      return kind.isInteger() ? INTEGER : STRING;
    }
    if (kind == Kind.DOUBLE) {
      return DOUBLE;
    }
    return kind == Kind.STRUCT ? STRUCT : OTHER;
  }

  /** False for a type on which it would give up for every message. */
  public static boolean canRead(Type type) {
    return !Set.of(Kind.DICT, Kind.TUPLE, Kind.YSON).contains(type.kind())
        && type.items().stream().allMatch(QuickJsonReader::canRead);
  }

  /** Where {@link #readOne} leaves the columns. */
  public JsonSlots slots() {
    return slots;
  }

  /** Reads a message that is a single object. False if it gave up. */
  public boolean readOne(byte[] message) {
    in.reset(message);
    return in.peek() == '{' && members() && in.peek() == JsonScanner.END;
  }

  /** Adds the rows of objects that follow one another or stand in an array. False if it gave up. */
  public boolean read(byte[] message, List<@Nullable Object[]> rows) {
    in.reset(message);
    boolean listed = in.take('[');
    do {
      if (in.peek() != '{' || !members()) {
        return false;
      }
      rows.add(slots.values());
    } while (listed ? in.take(',') : in.peek() != JsonScanner.END);
    return !listed || (in.take(']') && in.peek() == JsonScanner.END);
  }

  /** Reads an object into the slots. */
  private boolean members() {
    byte[] text = in.text;
    slots.clear();
    int missing = required;
    int absent = items.length;
    boolean inexact = false;
    int name = MemberNames.START;
    in.at++;
    boolean more = in.peek() != '}';
    // The scanner is told the position only for what is unusual, so that it stays in a register.
    for (int at = in.at; more; ) {
      int guess = names.guess(name);
      int valueAt = names.endOf(guess, text, at);
      if (valueAt < 0) {
        guess = names.guessAgain(name, text, at);
        valueAt = names.endOf(guess, text, at);
      }
      if (valueAt < 0) {
        in.at = at;
        guess = names.next(in, name);
        valueAt = in.at;
      }
      name = guess;
      if (name >= 0 && name < items.length) {
        QuickJsonReader item = items[name];
        at =
            slots.has(name)
                ? -1
                : item.readInto(slots, name, text, JsonScanner.afterSpace(text, valueAt));
        missing -= item.optional ? 0 : 1;
        absent--;
      } else {
        at = skip(name, valueAt);
        inexact |= at >= 0 && names.isInexact(name);
      }
      if (at < 0) {
        return false;
      }
      if (JsonScanner.byteAt(text, at) == ',') {
        at = JsonScanner.afterSpace(text, at + 1);
      } else {
        in.at = at;
        more = in.take(',');
        at = in.at;
      }
    }
    return missing == 0 && !isDoubtful(inexact, absent) && in.take('}');
  }

  private boolean isDoubtful(boolean inexact, int absent) {
    // A row without any member may be wrapped, and is worth a note otherwise.
    return (inexact && absent > 0) || (depth == 1 && absent == items.length);
  }

  /** Returns where the value of an undeclared name ends, or -1 if it gave up. */
  private int skip(int name, int at) {
    in.at = at;
    return name != MemberNames.UNREADABLE && in.skip(depth) ? in.at : -1;
  }

  /** Returns where the value ends, or -1 if it gave up. */
  private int readInto(JsonSlots owner, int member, byte[] text, int at) {
    int end = -1;
    if (usual == INTEGER) {
      end = owner.readDigits(member, text, at, max);
    } else if (usual == STRING) {
      end = owner.readAscii(member, text, at, builds);
    }
    if (end >= 0) {
      return end;
    }
    in.at = at;
    return readInto(owner, member) ? in.at : -1;
  }

  private boolean readInto(JsonSlots owner, int member) {
    int first = in.peek();
    int start = in.at;
    if (usual == STRUCT && first == '{') {
      owner.setStruct(member);
      return members();
    }
    if (first == '"' ? readString(owner, member) : readNumber(owner, member)) {
      return true;
    }
    in.at = start;
    Object value = value();
    owner.set(member, value);
    return value != GIVEN_UP;
  }

  private boolean readString(JsonSlots owner, int member) {
    if (usual == STRING && in.string()) {
      owner.setString(member, builds);
      return true;
    }
    Long time = usual == ISO_TIME && in.string() ? isoTime() : null;
    if (time != null) {
      owner.setNumber(member, time);
    }
    return time != null;
  }

  private boolean readNumber(JsonSlots owner, int member) {
    if (usual == INTEGER && in.number() && in.plain && kind.holds(in.integer, Kind.INT64)) {
      owner.setNumber(member, in.integer);
      return true;
    }
    double real = usual == DOUBLE && in.number() ? in.shortReal() : Double.NaN;
    owner.setNumber(member, Double.doubleToRawLongBits(real));
    return !Double.isNaN(real);
  }

  private @Nullable Object value() {
    int first = in.peek();
    if (first == 'n') {
      return optional && in.skip(depth) ? null : GIVEN_UP;
    }
    if (kind == Kind.JSON) {
      int start = in.at;
      return in.skip(depth) ? slice(start, in.at) : GIVEN_UP;
    }
    return switch (first) {
      case '"' -> in.string() ? string() : GIVEN_UP;
      case '{' -> kind == Kind.STRUCT && members() ? struct() : GIVEN_UP;
      case '[' -> kind == Kind.LIST ? list() : GIVEN_UP;
      case 't', 'f' -> kind == Kind.BOOL && in.skip(depth) ? (Object) (first == 't') : GIVEN_UP;
      default -> in.number() ? number() : GIVEN_UP;
    };
  }

  private Object struct() {
    return builds ? slots.values() : JsonReader.UNBUILT;
  }

  private Object list() {
    in.at++;
    List<@Nullable Object> values = new ArrayList<>();
    for (boolean more = in.peek() != ']'; more; more = in.take(',')) {
      Object value = items[0].value();
      if (value == GIVEN_UP) {
        return GIVEN_UP;
      }
      if (builds) {
        values.add(value);
      }
    }
    return in.take(']') ? values.toArray() : GIVEN_UP;
  }

  private Object string() {
    if (kind.isString()) {
      return in.plain || !builds ? slice(in.start + 1, in.at - 1) : unescaped();
    }
    if (kind.isContainer() || times == null) {
      return GIVEN_UP;
    }
    Long time = usual == ISO_TIME ? isoTime() : null;
    return time != null
        ? time
        : requireNonNullElse(
            JsonReader.quoted(Texts.string(unescaped()), type, true, times), GIVEN_UP);
  }

  private @Nullable Long isoTime() {
    return instants.read(in.text, in.start + 1, in.at - 1, kind);
  }

  private byte[] unescaped() {
    return JsonEscapes.resolve(in.text, in.start + 1, in.at - 1);
  }

  private Object number() {
    if (in.plain && kind.isInteger()) {
      return kind.holds(in.integer, Kind.INT64) ? (Object) in.integer : GIVEN_UP;
    }
    if (in.plain && kind.isInstant() && times != null) {
      return requireNonNullElse(times.count(in.integer, kind), GIVEN_UP);
    }
    String text = new String(in.text, in.start, in.at - in.start, ISO_8859_1);
    if (!kind.isFloating()) {
      return kind.isNumber() && times != null
          ? requireNonNullElse(Fields.parse(text, type), GIVEN_UP)
          : GIVEN_UP;
    }
    double value =
        kind == Kind.FLOAT
            ? NumberInput.parseFloat(text, true)
            : NumberInput.parseDouble(text, true);
    return Double.isFinite(value) && !text.equals("-0") ? (Object) value : GIVEN_UP;
  }

  private Object slice(int from, int to) {
    return builds ? Arrays.copyOfRange(in.text, from, to) : JsonReader.UNBUILT;
  }
}
