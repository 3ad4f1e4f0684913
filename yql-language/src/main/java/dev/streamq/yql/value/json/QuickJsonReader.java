package dev.streamq.yql.value.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.io.NumberInput;
import dev.streamq.yql.value.Fields;
import dev.streamq.yql.value.IsoInstant;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.TimeSpelling;
import dev.streamq.yql.value.Type;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A fast path that reads the rows of a typical message straight from its bytes. It either gives
 * what {@link JsonReader} would give, or gives up. So JsonReader alone decides what is invalid and
 * writes the errors. Only one thread may use it.
 */
public final class QuickJsonReader {
  private static final Object GIVEN_UP = new Object();

  private final JsonScanner in;
  private final TimeSpelling times;
  private final Type type;
  private final Kind kind;

  private final boolean optional;
  private final boolean builds;
  private final int depth;
  private final QuickJsonReader[] items;
  private final MemberNames names;
  private final int required;

  /** The number of the last object that had this member, to detect a member that occurs twice. */
  private long lastSeenInObject;

  private long objects;

  /** Of the row's columns only the {@code wanted} need be built, but all are checked. */
  public QuickJsonReader(Type row, IntPredicate wanted, TimeSpelling times) {
    this(new JsonScanner(), times, row, true, wanted, 1);
  }

  private QuickJsonReader(
      JsonScanner in,
      TimeSpelling times,
      Type type,
      boolean builds,
      IntPredicate wanted,
      int depth) {
    this.in = in;
    this.times = times;
    this.type = type;
    this.kind = type.kind();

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
    this.required = (int) type.items().stream().filter(item -> !item.optional()).count();
  }

  /** False for a type on which it would give up for every message. */
  public static boolean canRead(Type type) {
    return !Set.of(Kind.DICT, Kind.TUPLE, Kind.YSON).contains(type.kind())
        && type.items().stream().allMatch(QuickJsonReader::canRead);
  }

  /** Adds the rows of objects that follow one another or stand in an array. False if it gave up. */
  public boolean read(byte[] message, List<@Nullable Object[]> rows) {
    in.reset(message);
    boolean listed = in.take('[');
    do {
      Object row = in.peek() == '{' ? struct() : GIVEN_UP;
      if (!(row instanceof Object[] values)) {
        return false;
      }
      rows.add(values);
    } while (listed ? in.take(',') : in.peek() != JsonScanner.END);
    return !listed || (in.take(']') && in.peek() == JsonScanner.END);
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
      case '{' -> kind == Kind.STRUCT ? struct() : GIVEN_UP;
      case '[' -> kind == Kind.LIST ? list() : GIVEN_UP;
      case 't', 'f' -> kind == Kind.BOOL && in.skip(depth) ? (Object) (first == 't') : GIVEN_UP;
      default -> in.number() ? number() : GIVEN_UP;
    };
  }

  private Object struct() {
    in.at++;
    objects++;
    @Nullable Object[] values = new Object[items.length];
    int missing = required;
    int absent = items.length;
    boolean inexact = false;
    int previous = MemberNames.UNDECLARED;
    for (boolean more = in.peek() != '}'; more; more = in.take(',')) {
      int member = names.next(in, previous);
      if (member < 0) {
        inexact |= member == MemberNames.INEXACT;
        if (member == MemberNames.UNREADABLE || !in.skip(depth)) {
          return GIVEN_UP;
        }
        continue;
      }
      QuickJsonReader item = items[member];
      Object value = item.lastSeenInObject == objects ? GIVEN_UP : item.value();
      if (value == GIVEN_UP) {
        return GIVEN_UP;
      }
      item.lastSeenInObject = objects;
      values[member] = value;
      missing -= item.optional ? 0 : 1;
      absent--;
      previous = member;
    }
    // A row without any member may be wrapped, and is worth a note otherwise.
    boolean doubtful = (inexact && absent > 0) || (depth == 1 && absent == items.length);
    return missing == 0 && !doubtful && in.take('}') ? values : GIVEN_UP;
  }

  private Object list() {
    in.at++;
    List<@Nullable Object> values = new ArrayList<>();
    for (boolean more = in.peek() != ']'; more; more = in.take(',')) {
      Object value = items[0].value();
      if (value == GIVEN_UP) {
        return GIVEN_UP;
      }
      values.add(value);
    }
    return in.take(']') ? values.toArray() : GIVEN_UP;
  }

  private Object string() {

    if (kind.isString()) {
      return in.plain || !builds ? slice(in.start + 1, in.at - 1) : Texts.wellFormed(unescaped());
    }
    if (kind.isContainer()) {
      return GIVEN_UP;
    }
    Long instant =
        kind.isInstant() && times.isIso(kind)
            ? IsoInstant.parse(in.text, in.start + 1, in.at - 1, kind)
            : null;
    if (instant != null) {
      return instant;
    }
    String text =
        in.plain ? new String(in.text, in.start + 1, in.at - in.start - 2, UTF_8) : unescaped();
    return requireNonNullElse(JsonReader.quoted(text, type, true, times), GIVEN_UP);
  }

  private String unescaped() {
    try (JsonParser parser = JsonText.FACTORY.createParser(in.text, in.start, in.at - in.start)) {
      return parser.nextTextValue();
    } catch (IOException e) {
      throw JsonText.invalid(e);
    }
  }

  private Object number() {
    if (in.plain && kind.isInteger()) {
      if (!kind.holds(in.integer, Kind.INT64)) {
        return GIVEN_UP;
      }
      return builds ? (Object) in.integer : JsonReader.UNBUILT;
    }
    if (in.plain && kind.isInstant()) {
      return requireNonNullElse(times.count(in.integer, kind), GIVEN_UP);
    }
    String text = new String(in.text, in.start, in.at - in.start, ISO_8859_1);
    if (!kind.isFloating()) {
      return kind.isNumber() ? requireNonNullElse(Fields.parse(text, type), GIVEN_UP) : GIVEN_UP;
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
