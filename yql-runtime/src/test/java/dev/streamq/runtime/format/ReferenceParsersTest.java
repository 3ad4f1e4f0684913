package dev.streamq.runtime.format;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonPrimitive;
import com.google.gson.Strictness;
import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.QuoteMode;
import org.junit.jupiter.api.Test;

/** Seeded messages, whole and damaged, against parsers that share no code with ours. */
class ReferenceParsersTest {
  private static final List<String> PIECES =
      List.of("a", " ", ",", "\"", "\\", "\n", "\r\n", "\t", "é", "😀", "{", "1", "null", "\u0001");
  private static final Type SCHEMA =
      Type.struct(
          List.of("s", "n", "u", "d", "l"),
          Stream.of(Type.STRING, Type.INT32, Type.UINT64, Type.DOUBLE, Type.list(Type.BOOL))
              .map(type -> type.withOptional(true))
              .toList());

  private final Random random = new Random(Long.getLong("streamq.seed", 1));

  private String text() {
    return random
        .ints(random.nextInt(6), 0, PIECES.size())
        .mapToObj(PIECES::get)
        .collect(joining());
  }

  private static List<Object[]> decode(
      Type schema, MessageFormat format, BitSet used, String message) {
    List<Object[]> rows = new ArrayList<>();
    RowFormat.of(Operation.Decoding.of(schema, format), used, null)
        .decode(Texts.bytes(message), rows::add);
    return rows;
  }

  @Test
  void json() {
    BitSet all = BitSet.valueOf(new long[] {-1});
    int refused = 0;
    for (int round = 0; round < 5000; round++) {
      String message = round % 2 == 0 ? object() : damaged(object());
      Object[] expected = reference(message);
      if (expected == null) {
        assertThatThrownBy(
                () -> decode(SCHEMA, MessageFormat.JSON_EACH_ROW, all, message), "%s", message)
            .isInstanceOf(BadValueException.class);
        assertThatThrownBy(
                () -> decode(SCHEMA, MessageFormat.JSON_EACH_ROW, new BitSet(), message),
                "%s",
                message)
            .isInstanceOf(BadValueException.class);
        refused++;
      } else {
        assertThat(decode(SCHEMA, MessageFormat.JSON_EACH_ROW, all, message))
            .as("%s", message)
            .containsExactly(expected);
      }
    }
    assertThat(refused).isBetween(1000, 2500);
  }

  private String object() {
    JsonArray flags = new JsonArray();
    random.ints(random.nextInt(3)).forEach(number -> flags.add(number > 0));
    List<String> members =
        new ArrayList<>(
            List.of(
                "\"s\": " + new JsonPrimitive(text()),
                "\"n\":" + random.nextInt(),
                "\"u\" : " + Long.toUnsignedString(random.nextLong()),
                "\"d\":" + random.nextGaussian() * Math.pow(10, random.nextInt(40) - 20),
                "\"l\":" + flags,
                "\"other\":{\"s\":[" + new JsonPrimitive(text()) + "]}"));
    Collections.shuffle(members, random);
    return members.stream().limit(1 + random.nextInt(6)).collect(joining(",", "{", "}"));
  }

  private String damaged(String message) {
    int[] points = message.codePoints().toArray();
    points[1 + random.nextInt(points.length - 1)] = "{}[]\",:\\e.-09 x".charAt(random.nextInt(15));
    return new String(points, 0, points.length);
  }

  /** Null if the message is not to be read. */
  private static Object[] reference(String message) {
    try {
      JsonObject object =
          new GsonBuilder()
              .setStrictness(Strictness.STRICT)
              .create()
              .fromJson(message, JsonObject.class);
      Object[] row = new Object[5];
      for (int i = 0; i < row.length; i++) {
        JsonElement value = object.get(SCHEMA.names().get(i));
        row[i] = value == null ? null : reference(value, SCHEMA.item(i).kind());
      }
      return row;
    } catch (JsonParseException
        | IllegalStateException
        | ArithmeticException
        | NumberFormatException e) {
      return null;
    }
  }

  private static Object reference(JsonElement value, Kind kind) {
    if (kind == Kind.LIST) {
      return value.getAsJsonArray().asList().stream().map(JsonElement::getAsBoolean).toArray();
    }
    if (kind == Kind.STRING) {
      return Texts.bytes(value.getAsJsonPrimitive().getAsString());
    }
    BigDecimal number = value.getAsJsonPrimitive().getAsBigDecimal();
    if (kind == Kind.DOUBLE && Double.isFinite(number.doubleValue())) {
      return value.getAsDouble();
    }
    return kind == Kind.INT32
        ? number.intValueExact()
        : Long.parseUnsignedLong(number.toBigIntegerExact().toString());
  }

  @Test
  void csv() throws IOException {
    Type schema = Type.struct(List.of("a", "b", "c"), Collections.nCopies(3, Type.STRING));
    for (int round = 0; round < 2000; round++) {
      CSVFormat format =
          CSVFormat.RFC4180
              .builder()
              .setRecordSeparator(random.nextBoolean() ? "\n" : "\r\n")
              .setQuoteMode(random.nextBoolean() ? QuoteMode.ALL : QuoteMode.MINIMAL)
              .get();
      StringWriter message = new StringWriter();
      format.printRecord(message, "c", "a", "b");
      for (int left = random.nextInt(4); left > 0; left--) {
        format.printRecord(message, text(), text(), text());
      }
      List<Object[]> expected =
          format.parse(new StringReader(message.toString())).stream()
              .skip(1)
              .map(line -> IntStream.of(1, 2, 0).mapToObj(i -> Texts.bytes(line.get(i))).toArray())
              .toList();
      assertThat(decode(schema, MessageFormat.CSV_WITH_NAMES, new BitSet(), message.toString()))
          .as("%s", message)
          .containsExactlyElementsOf(expected);
    }
  }

  @Test
  void timestamps() {
    for (int round = 0; round < 5000; round++) {
      long micros = Math.floorMod(random.nextLong(), Times.END);
      Instant time =
          Instant.EPOCH.plus(
              micros - micros % (random.nextBoolean() ? 1 : Times.SECOND), ChronoUnit.MICROS);
      String text =
          DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
              time.atOffset(ZoneOffset.ofTotalSeconds(900 * (random.nextInt(97) - 48))));
      Long parsed = Times.parseInstant(text, Kind.TIMESTAMP);
      assertThat(parsed).as(text).isEqualTo(Times.of(time));
      assertThat(Instant.parse(Times.formatInstant(parsed, Kind.TIMESTAMP))).isEqualTo(time);
    }
  }
}
