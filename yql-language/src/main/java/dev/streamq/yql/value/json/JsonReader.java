package dev.streamq.yql.value.json;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Fields;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.TimeSpelling;
import dev.streamq.yql.value.Type;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Reads values of one declared type from JSON, and refuses any that would be misread. */
public final class JsonReader {
  /**
   * How much a value may differ from its type.
   *
   * @param fromStrings whether a number or a Bool may stand in quotes
   * @param toStrings whether a number or a Bool is taken for a string
   * @param nullOnMismatch whether a value that does not fit is NULL, rather than an error
   * @param times null unless the JSON is a message, in which keys may differ in case, and a blank
   *     string is NULL for a type that is not text
   */
  public record Leniency(
      boolean fromStrings,
      boolean toStrings,
      boolean nullOnMismatch,
      @Nullable TimeSpelling times) {
    public static Leniency ofMessages(TimeSpelling times) {
      return new Leniency(true, false, false, times);
    }
  }

  /** Stands for a value that was checked and not built. */
  static final Object UNBUILT = new byte[0];

  private final Type type;
  private final String path;
  private final Leniency leniency;
  private final boolean builds;
  private final JsonReader[] items;
  private final JsonMembers members;
  private final TimeSpelling times;

  /** Of a Struct's members only the {@code wanted} need be built, but all are checked. */
  public JsonReader(Type type, Leniency leniency, IntPredicate wanted) {
    this(type, "", leniency, true, wanted);
  }

  private JsonReader(
      Type type, String path, Leniency leniency, boolean builds, IntPredicate wanted) {
    this.type = type;
    this.path = path;
    this.leniency = leniency;
    this.builds = builds;
    this.times = requireNonNullElse(leniency.times(), TimeSpelling.ISO);
    JsonMembers names = new JsonMembers(type.names(), type.names(), path);
    this.members = leniency.times() == null ? names.exactOnly() : names;
    this.items = new JsonReader[type.items().size()];
    for (int i = 0; i < items.length; i++) {
      String inner = path + "[]";
      if (type.kind() == Kind.STRUCT) {
        inner = JsonMembers.path(path, type.names().get(i));
      }
      items[i] =
          new JsonReader(type.item(i), inner, leniency, builds && wanted.test(i), all -> true);
    }
  }

  /** Whether any key has ever matched a member of the Struct. */
  public boolean hasMatched() {
    return members.hasMatched();
  }

  /** False for a type with a Dict whose keys no JSON key can spell. */
  public static boolean canRead(Type type) {
    return (type.kind() != Kind.DICT
            || !(type.item(0).kind().isContainer() || type.item(0).kind().isDocument()))
        && type.items().stream().allMatch(JsonReader::canRead);
  }

  /** Reads the value at whose first token the parser stands, and leaves it at the last. */
  public @Nullable Object read(JsonParser in, byte[] source) throws IOException {
    JsonToken token = in.currentToken();
    if (token == JsonToken.VALUE_NULL && (type.optional() || !type.kind().isDocument())) {
      return absent("is null");
    }
    if (token == JsonToken.VALUE_STRING && isBlankForNull(in)) {
      return absent("is empty");
    }
    Object value =
        switch (type.kind()) {
          case STRUCT -> token == JsonToken.START_OBJECT ? struct(in, source) : null;
          case DICT -> token == JsonToken.START_OBJECT ? dict(in, source) : null;
          case LIST, TUPLE -> token == JsonToken.START_ARRAY ? array(in, source) : null;
          case JSON -> validDocument(in, source);
          case YSON -> JsonText.canonical(JsonText.parse(document(in, source)));
          case STRING, UTF8 -> string(in, token);
          case NULL,
              BOOL,
              UINT8,
              INT8,
              UINT16,
              INT16,
              UINT32,
              INT32,
              UINT64,
              INT64,
              FLOAT,
              DOUBLE,
              UUID,
              DATE,
              DATETIME,
              TIMESTAMP,
              INTERVAL,
              DATE32,
              DATETIME64,
              TIMESTAMP64,
              INTERVAL64,
              TZDATE,
              TZDATETIME,
              TZTIMESTAMP,
              DECIMAL ->
              token == JsonToken.VALUE_STRING
                  ? quoted(in.getText(), type, leniency.fromStrings(), times)
                  : bare(in, token);
        };
    return value == null ? mismatch(in, token) : value;
  }

  private boolean isBlankForNull(JsonParser in) throws IOException {
    return leniency.times() != null
        && !type.kind().isText()
        && !type.kind().isContainer()
        && in.getText().isBlank();
  }

  /** A message's parser lets NaN through, which no function on Json would. */
  private byte[] validDocument(JsonParser in, byte[] source) throws IOException {
    byte[] text = document(in, source);
    if (in.isEnabled(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS.mappedFeature())
        && Texts.raw(text).matches("(?s).*(?:NaN|Inf|INF).*")
        && !JsonText.isValid(text)) {
      throw new BadValueException(
          subject() + " holds NaN or Infinity, which Json cannot. Declare its numbers as Double");
    }
    return text;
  }

  private @Nullable Object absent(String how) {
    if (type.optional() || leniency.nullOnMismatch()) {
      return null;
    }
    throw new BadValueException(
        subject() + " " + how + ", but is declared as never NULL. Declare it as optional");
  }

  private @Nullable Object mismatch(JsonParser in, JsonToken token) throws IOException {
    if (leniency.nullOnMismatch()) {
      in.skipChildren();
      return null;
    }

    String remedy =
        token.isNumeric() && type.kind().isInstant() && leniency.times() == null
            ? "A number does not say its unit: declare Int64, and use DateTime::FromSeconds or FromMilliseconds"
            : Fields.remedy(in.getText(), type, times)
                .orElse("Declare the type that it has, or Json for any");
    throw new BadValueException(
        subject()
            + " is "
            + describe(in)
            + ", which is no "
            + type.withOptional(false)
            + ". "
            + remedy);
  }

  /** The value at whose first token the parser stands, as an error names it. */
  public static String describe(JsonParser in) throws IOException {
    return switch (in.currentToken()) {
      case START_OBJECT -> "an object";
      case START_ARRAY -> "an array";
      case VALUE_STRING -> "the string " + Texts.quote(in.getText());
      default -> Texts.quote(in.getText()).replace("\"", "");
    };
  }

  private String subject() {
    return path.isEmpty() ? "The value" : "`" + path + "`";
  }

  private @Nullable Object string(JsonParser in, JsonToken token) throws IOException {
    if (token != JsonToken.VALUE_STRING && !(leniency.toStrings() && token.isScalarValue())) {
      return null;
    }
    return builds ? Texts.wellFormed(in.getText()) : UNBUILT;
  }

  /** Null if the string is no value of the type. Strings are a usual way to send a Decimal. */
  static @Nullable Object quoted(String text, Type type, boolean numbersToo, TimeSpelling times) {
    Kind kind = type.kind();
    return numbersToo || kind == Kind.DECIMAL || (!kind.isNumber() && kind != Kind.BOOL)
        ? Fields.parse(text, type, times)
        : null;
  }

  private @Nullable Object bare(JsonParser in, JsonToken token) throws IOException {
    Kind kind = type.kind();
    if (token.isBoolean()) {
      return kind == Kind.BOOL ? token == JsonToken.VALUE_TRUE : null;
    }
    if (token.isNumeric() && kind.isInstant()) {
      return times.parse(in.getText(), kind);
    }
    if (!token.isNumeric() || !kind.isNumber()) {
      return null;
    }
    if (kind.isFloating()) {
      double value = kind == Kind.FLOAT ? in.getFloatValue() : in.getDoubleValue();
      // A number that is too large ends in a digit, and a bare Infinity does not.
      return Double.isFinite(value) ? (Object) value : Fields.parse(in.getText(), type);
    }
    if (kind.isInteger()
        && token == JsonToken.VALUE_NUMBER_INT
        && in.getNumberType() != JsonParser.NumberType.BIG_INTEGER) {
      long value = in.getLongValue();
      return kind.holds(value, Kind.INT64) ? value : null;
    }
    return Fields.parse(in.getText(), type);
  }

  /** The value's text as it stands in the source. */
  private static byte[] document(JsonParser in, byte[] source) throws IOException {
    int start = (int) in.currentTokenLocation().getByteOffset();
    in.skipChildren();
    in.finishToken();
    // A number at the top is read together with the blank that ends it.
    int end =
        in.currentToken().isNumeric()
            ? start + in.getTextLength()
            : (int) in.currentLocation().getByteOffset();
    return Arrays.copyOfRange(source, start, end);
  }

  private Object[] struct(JsonParser in, byte[] source) throws IOException {
    @Nullable Object[] values = new Object[items.length];
    boolean[] seen =
        members.read(
            in, source, (member, value, text) -> values[member] = items[member].read(value, text));
    for (int i = 0; i < items.length; i++) {
      if (!seen[i]) {
        values[i] = items[i].absent("is missing");
      }
    }
    return values;
  }

  private Object[] dict(JsonParser in, byte[] source) throws IOException {
    Map<String, Object> pairs = new LinkedHashMap<>();
    Kind kind = type.item(0).kind();
    for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
      in.nextToken();
      Object key = kind.isString() ? Texts.bytes(name) : Fields.parse(name, type.item(0), times);
      if (key == null) {
        throw new BadValueException(
            subject()
                + " has the key "
                + Texts.quote(name)
                + ", which is no "
                + type.item(0)
                + ". Declare its keys as String");
      }
      pairs.put(
          kind.isString() ? name : Scalars.text(key, kind),
          new @Nullable Object[] {key, items[1].read(in, source)});
    }
    return pairs.values().toArray();
  }

  private Object @Nullable [] array(JsonParser in, byte[] source) throws IOException {
    boolean list = type.kind() == Kind.LIST;
    List<@Nullable Object> values = new ArrayList<>();
    boolean fits = true;
    while (in.nextToken() != JsonToken.END_ARRAY) {
      int index = list ? 0 : values.size();
      if (index == items.length) {
        fits = false;
        in.skipChildren();
      } else {
        Object value = items[index].read(in, source);
        if (value != null || !list || items[0].type.optional()) {
          values.add(value);
        }
      }
    }
    return fits && (list || values.size() == items.length) ? values.toArray() : null;
  }
}
