package dev.streamq.yql.value.json;

import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.ValueOrder;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes values of one type as JSON. One thread at a time may use it. */
public final class JsonWriter {

  @FunctionalInterface
  private interface Part {
    void write(Object value);
  }

  private final boolean sorted;
  private final Part root;
  private final JsonBytes out;

  /** With {@code sorted}, keys are in the order of their bytes, else in that of the type. */
  public JsonWriter(Type type, boolean sorted) {
    this(type, sorted, new JsonBytes());
  }

  /** For {@link #append}. Making the writer overwrites {@code out}. */
  public JsonWriter(Type type, boolean sorted, JsonBytes out) {
    this.out = out;
    this.sorted = sorted;
    this.root = part(type);
  }

  public byte[] write(@Nullable Object value) {
    out.clear();
    append(value);
    return out.copy();
  }

  public void append(@Nullable Object value) {
    write(root, value);
  }

  private void write(Part part, @Nullable Object value) {
    if (value == null) {
      out.putNull();
    } else {
      part.write(value);
    }
  }

  private Part part(Type type) {
    Kind kind = type.kind();
    return switch (kind) {
      case NULL, BOOL, DECIMAL -> value -> out.raw(Scalars.format(value, kind));
      case UINT8, INT8, UINT16, INT16, UINT32, INT32, INT64 -> value -> out.number((long) value);
      case UINT64 -> value -> unsigned((long) value);
      case FLOAT, DOUBLE -> value -> out.raw(Texts.bytes(JsonText.number((Double) value)));
      case STRING, UTF8, UUID -> value -> out.string((byte[]) value);
      case JSON, YSON ->
          sorted && kind == Kind.JSON
              ? value -> out.raw(JsonText.canonical(JsonText.parse((byte[]) value)))
              : value -> out.raw(Texts.bytes(Texts.string((byte[]) value)));
      case DATE, DATETIME, TIMESTAMP, INTERVAL, DATE32, DATETIME64, TIMESTAMP64, INTERVAL64 ->
          new Time(kind);
      case TZDATE, TZDATETIME, TZTIMESTAMP -> value -> out.string(Scalars.format(value, kind));
      case LIST, TUPLE -> array(type);
      case STRUCT -> struct(type);
      case DICT ->
          type.item(0).kind().isString()
              ? dict(part(type.item(1)))
              : array(Type.list(Type.tuple(type.items())));
    };
  }

  private void unsigned(long bits) {
    if (bits < 0) {
      out.raw(Scalars.format(bits, Kind.UINT64));
    } else {
      out.number(bits);
    }
  }

  /** Keeps its last text, since all rows of a window have the same bounds. */
  private final class Time implements Part {
    private final Kind kind;
    private long last = Long.MIN_VALUE;
    private byte[] text = {};

    Time(Kind kind) {
      this.kind = kind;
    }

    @Override
    public void write(Object value) {
      if ((long) value != last) {
        last = (long) value;
        text = Scalars.format(value, kind);
      }
      out.string(text);
    }
  }

  private Part array(Type type) {
    Part[] parts = type.items().stream().map(this::part).toArray(Part[]::new);
    return value -> {
      Object[] items = (Object[]) value;
      out.put('[');
      for (int i = 0; i < items.length; i++) {
        separate(i);
        write(parts[type.kind() == Kind.LIST ? 0 : i], items[i]);
      }
      out.put(']');
    };
  }

  private Part struct(Type type) {
    Part[] parts = type.items().stream().map(this::part).toArray(Part[]::new);
    Stream<Integer> indexes = IntStream.range(0, parts.length).boxed();
    int[] order =
        (sorted
                ? indexes.sorted(Comparator.comparing(type.names()::get, JsonText::compareKeys))
                : indexes)
            .mapToInt(Integer::intValue)
            .toArray();
    byte[][] names = new byte[order.length][];
    for (int i = 0; i < order.length; i++) {
      out.clear();
      name(i, Texts.bytes(type.names().get(order[i])));
      names[i] = out.copy();
    }
    return value -> {
      out.put('{');
      for (int i = 0; i < order.length; i++) {
        out.raw(names[i]);
        write(parts[order[i]], ((Object[]) value)[order[i]]);
      }
      out.put('}');
    };
  }

  private Part dict(Part payload) {
    ValueOrder keys = new ValueOrder(Type.STRING);
    return value -> {
      Object[] pairs = ((Object[]) value).clone();
      if (sorted) {
        Arrays.sort(pairs, Comparator.comparing(pair -> ((Object[]) pair)[0], keys));
      }
      out.put('{');
      for (int i = 0; i < pairs.length; i++) {
        Object[] pair = (Object[]) pairs[i];
        name(i, (byte[]) pair[0]);
        write(payload, pair[1]);
      }
      out.put('}');
    };
  }

  private void name(int place, byte[] name) {
    separate(place);
    out.string(name);
    out.put(':');
  }

  private void separate(int place) {
    if (place > 0) {
      out.put(',');
    }
  }
}
