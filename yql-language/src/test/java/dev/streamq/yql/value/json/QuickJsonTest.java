package dev.streamq.yql.value.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonToken;
import com.google.gson.JsonPrimitive;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.TimeSpelling;
import dev.streamq.yql.value.Type;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The byte-level reader and writer, on seeded input, against parsers that share no code with them.
 */
class QuickJsonTest {
  private static final Type INNER =
      Type.struct(List.of("x", "y"), List.of(Type.INT64, Type.STRING.withOptional(true)));
  private static final Map<String, Type> COLUMNS =
      new TreeMap<>(
          Map.of(
              "n",
              Type.INT64,
              "small",
              Type.of(Kind.UINT8),
              "u",
              Type.UINT64,
              "f",
              Type.of(Kind.FLOAT),
              "d",
              Type.DOUBLE,
              "a name of over sixteen bytes, é",
              Type.STRING,
              "b",
              Type.BOOL,
              "t",
              Type.TIMESTAMP,
              "j",
              Type.JSON,
              "l",
              Type.list(INNER)));
  private static final Type ROW =
      Type.struct(
          List.copyOf(COLUMNS.keySet()),
          COLUMNS.entrySet().stream()
              .map(column -> column.getValue().withOptional(!column.getKey().equals("n")))
              .toList());
  private static final List<String> NUMBERS =
      List.of(
          "0",
          "-0",
          "7",
          "255",
          "256",
          "-1",
          "5.0",
          "1e2",
          "-0.0",
          "0.1",
          "1E+400",
          "16777217",
          "12345678",
          "1234567890123456",
          "-123456.789012",
          "0.000000000001",
          "4.35",
          "01",
          "999999999999999999",
          "9223372036854775807",
          "9223372036854775808",
          "-9223372036854775808",
          "\"12\"",
          "\" 1 \"");
  private static final List<String> PIECES =
      List.of("abcdefg", "h", " ", "\"", "\\", "/", "\n", "\b", "\u001f", "\u007f", "é", "淘", "😀");
  private static final byte[] DAMAGE =
      "{}[]\",:\\eEu.-+09 xtn\t\0\u001f\u0080\u00a0\u00c0\u00e0\u00ed\u00f4\u00ff"
          .getBytes(ISO_8859_1);

  private final Random random = new Random(Long.getLong("streamq.seed", 1));

  @Test
  void givesWhatTheFullReaderGivesOrGivesUp() throws IOException {
    QuickJsonReader quick = new QuickJsonReader(ROW, any -> true, TimeSpelling.ISO);
    QuickJsonReader checking = new QuickJsonReader(ROW, any -> false, TimeSpelling.ISO);
    int read = 0;
    for (int round = 0; round < 40_000; round++) {
      byte[] message = message();
      for (int left = round % 3; left > 0; left--) {
        message = damaged(message);
      }
      List<Object[]> rows = new ArrayList<>();
      boolean done = quick.read(message, rows);
      assertThat(checking.read(message, new ArrayList<>())).as(Texts.raw(message)).isEqualTo(done);
      if (done) {
        assertThat(rows).as(Texts.raw(message)).containsExactlyElementsOf(fully(message));
        read++;
      }
    }
    assertThat(read).isBetween(5000, 20_000);
  }

  @Test
  void leavesWhatIsBeyondItsLimitsToTheFullReader() {
    QuickJsonReader quick = new QuickJsonReader(ROW, any -> true, TimeSpelling.ISO);
    assertThat(quick.read(Texts.bytes("{\"n\":1,\"other\":[[1]]}"), new ArrayList<>())).isTrue();
    for (String other :
        List.of(
            "[".repeat(100_000),
            "[".repeat(1001) + "]".repeat(1001),
            "1".repeat(1001),
            "{\"" + "k".repeat(60_000) + "\":1}")) {
      assertThat(quick.read(Texts.bytes("{\"n\":1,\"other\":" + other + "}"), new ArrayList<>()))
          .isFalse();
    }
  }

  @Test
  void writesAnyTextAndRefusesOtherBytes() {
    JsonWriter writer = new JsonWriter(Type.STRING, false);
    for (int round = 0; round < 20_000; round++) {
      byte[] text = Texts.bytes(text() + "!");
      byte[] value = round % 2 == 0 ? text : damaged(text);
      boolean valid = Arrays.equals(Texts.bytes(Texts.string(value)), value);
      assertThat(Texts.isUtf8(value)).as(Texts.raw(value)).isEqualTo(valid);
      if (valid) {
        assertThat(Texts.string(writer.write(value)))
            .isEqualTo(new JsonPrimitive(Texts.string(value)).toString());
      } else {
        assertThatThrownBy(() -> writer.write(value))
            .isInstanceOf(BadValueException.class)
            .hasMessageContaining("not UTF-8");
      }
    }
  }

  private static List<Object[]> fully(byte[] message) throws IOException {
    JsonReader reader =
        new JsonReader(ROW, JsonReader.Leniency.ofMessages(TimeSpelling.ISO), any -> true);
    List<Object[]> rows = new ArrayList<>();
    try (var in = JsonText.parser(message)) {
      while (in.nextToken() != null) {
        if (!in.isExpectedStartArrayToken() && in.currentToken() != JsonToken.END_ARRAY) {
          rows.add((Object[]) reader.read(in, message));
        }
      }
    }
    return rows;
  }

  private byte[] message() {
    return Texts.bytes(
        switch (random.nextInt(8)) {
          case 0 -> object() + "\r\n" + object() + "\n";
          case 1 -> " [" + object() + ", " + object() + "]";
          default -> object();
        });
  }

  private String object() {
    List<String> members = new ArrayList<>(List.of("\"n\":" + random.nextInt()));
    COLUMNS.forEach(
        (name, type) -> {
          if (random.nextInt(name.equals("n") ? 30 : 4) == 0) {
            members.add(
                '"' + name + (random.nextInt(8) == 0 ? "\" : " : "\":") + value(type.kind()));
          }
        });
    members.add("\"nn\":" + value(Kind.JSON));
    // More names than the reader learns, and now and then one that it may take for a declared one.
    members.add("\"key" + random.nextInt(400) + "\":0");
    if (random.nextInt(40) == 0) {
      members.add("\"SMALL\":1");
    }
    if (random.nextInt(4) == 0) {
      Collections.shuffle(members, random);
    }
    return "{" + String.join(",", members) + "}";
  }

  private String value(Kind kind) {
    return switch (random.nextInt(20) == 0 ? Kind.NULL : kind) {
      case NULL -> "null";
      case STRING ->
          new JsonPrimitive(text()).toString().replace("h", random.nextBoolean() ? "h" : "\\ud83d");
      case BOOL -> pick(List.of("true", "false", "\"true\"", "1"));
      case TIMESTAMP ->
          pick(List.of("\"2031-02-03T04:05:06.789Z\"", "\" 2031-02-03 04:05 +01\"", "\"soon\""));
      case LIST ->
          pick(
              List.of(
                  "[]",
                  "[null]",
                  "[{}]",
                  "[{\"x\":1},{\"y\":" + value(Kind.STRING) + ",\"x\":2}]"));
      case JSON ->
          pick(
              List.of(
                  "{}",
                  "false",
                  "-1.5e-3",
                  value(Kind.STRING),
                  "{\"n\": [true, null, {\"k\":" + value(Kind.STRING) + "}]}"));
      default -> pick(NUMBERS);
    };
  }

  private String text() {
    return Stream.generate(() -> pick(PIECES)).limit(random.nextInt(6)).collect(joining());
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Changes, removes or adds a byte, or cuts the end off. */
  private byte[] damaged(byte[] message) {
    String raw = Texts.raw(message);
    int at = random.nextInt(Math.max(1, raw.length()));
    String sign = Texts.raw(new byte[] {DAMAGE[random.nextInt(DAMAGE.length)]});
    String rest = raw.substring(Math.min(raw.length(), at + 1));
    return Texts.fromRaw(
        raw.substring(0, at)
            + pick(List.of(sign + rest, rest, sign + raw.substring(at), sign + rest, "")));
  }
}
