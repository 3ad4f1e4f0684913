package dev.streamq.runtime.table.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.runtime.preview.NoJob;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.util.Collector;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table's quick reading of JSON against its full reading, on seeded messages. */
class QuickJsonRowsTest {
  private static final RowType TYPE =
      (RowType)
          LogicalTypeParser.parse(
              "ROW<i INT, n BIGINT, d DOUBLE, s STRING, b BOOLEAN, t TIMESTAMP(3), m DECIMAL(5, 2), l ARRAY<INT>, r ROW<i INT, s STRING>>",
              QuickJsonRowsTest.class.getClassLoader());

  private static final Map<String, List<String>> FITTING =
      new TreeMap<>(
          Map.of(
              "i", List.of("0", "-7", "2147483647"),
              "n", List.of("-0", "12345678901234", "9223372036854775807"),
              "d", List.of("0", "-0", "-0.0", "4.35", "1e3", "0.1234567890123456789"),
              "s", List.of("\"\"", "\"é\\u00e9\\n\"", "\"\\ud83d\""),
              "b", List.of("true", "false"),
              "t", List.of("\"2031-02-03 04:05:06.789\"", "\" \""),
              "m", List.of("1.5", "\"2\"", "3"),
              "l", List.of("[]", "[1,null]"),
              "r", List.of("{}", "{\"s\":\"a\",\"i\":1}", "{\"I\":2}", "{\"i\":1,\"i\":2}")));

  private static final List<String> ANY =
      List.of(
          "null",
          "2147483648",
          "1.0",
          "1.555",
          "\"12\"",
          "\"\"",
          "true",
          "NaN",
          "1e400",
          "[1]",
          "{\"i\": 1}");

  private final Random random = new Random(Long.getLong("streamq.seed", 1));

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void givesWhatTheFullReaderGives(boolean nullIfUnfit) {
    JsonRowReader reader =
        new JsonRowReader(TYPE, TYPE, InternalTypeInfo.of(TYPE), false, nullIfUnfit, false);
    reader.open(new NoJob());
    QuickJsonRows quick = new QuickJsonRows(TYPE, type -> in -> null);
    int quickly = 0;
    for (int round = 0; round < 20_000; round++) {
      byte[] message = Texts.bytes(message());
      assertThat(outcome(out -> reader.deserialize(message, out)))
          .as(Texts.string(message))
          .isEqualTo(outcome(out -> reader.parse(message, out)));
      quickly += quick.read(message) == null ? 0 : 1;
    }
    assertThat(quickly).isBetween(5000, 18_000);
  }

  private static Object outcome(Consumer<Collector<RowData>> read) {
    List<RowData> rows = new ArrayList<>();
    try {
      read.accept(new ListCollector<>(rows));
      return rows;
    } catch (BadValueException e) {
      return e.getMessage();
    }
  }

  private String message() {
    List<String> members = new ArrayList<>();
    FITTING.forEach(
        (name, values) -> {
          List<String> choices = random.nextInt(12) == 0 ? ANY : values;
          if (random.nextBoolean()) {
            String key = random.nextInt(40) == 0 ? name.toUpperCase(Locale.ROOT) : name;
            members.add('"' + key + "\":" + choices.get(random.nextInt(choices.size())));
          }
        });
    Collections.shuffle(members, random);
    return "{" + String.join(",", members) + "}";
  }
}
