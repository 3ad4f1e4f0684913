package dev.streamq.runtime.preview;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.runtime.format.registry.Framing;
import dev.streamq.yql.value.Texts;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Messages as producers really write them, in YQL. */
class OrdinaryMessagesTest {
  private static final String DECIMAL =
      "{'field':'fare','type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'}}";

  private static List<String> read(String format, String with, String... messages) {
    return Yql.rows(
            "SELECT * FROM t WITH (FORMAT = " + format + ", " + with + ")",
            Stream.of(messages)
                .map(message -> message.replace('\'', '"').replace("\\n", "\n"))
                .toArray(String[]::new))
        .stream()
        .map(row -> row.replace('"', '\''))
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      json_each_row  | stop String, seats Int32       | {'Stop':'quay','SEATS':4}                      | {'stop':'quay','seats':4}
      json_each_row  | seats Int32                    | {'Seats':'many','seats':1}                     | {'seats':1}
      json_each_row  | seats Int32, Seats Int32       | {'Seats':2}                                    | {'seats':null,'Seats':2}
      json_each_row  | id Int32, bus_stop String      | {'id':1,'busStop':'quay'}                      | {'id':1,'bus_stop':'quay'}
      json_each_row  | id Int32, stop String          | {'_id':1,'stop':'quay'}                        | {'id':null,'stop':'quay'}
      json_each_row  | id Int32, `größe` Int32        | {'id':1,'GRÖßE':2}                             | {'id':1,'größe':2}
      json_each_row  | bus Struct<line: Int32?>       | {'bus':{'Line':7}}                             | {'bus':{'line':7}}
      json_each_row  | seats Int32, due Timestamp     | {'seats':'','due':' '}                         | {'seats':null,'due':null}
      json_each_row  | stop String, full Bool         | {'stop':'','full':''}                          | {'stop':'','full':null}
      json_each_row  | seats Int32                    | {'seats':1,'load':[NaN,-Infinity]}             | {'seats':1}
      json_each_row  | stops Dict<Int32, String>      | {'stops':{'2':'quay'}}                         | {'stops':[[2,'quay']]}
      json_each_row  | seats Int32 NOT NULL           | {'schema':{'type':'struct'},'payload':{'seats':4}} | {'seats':4}
      json_list      | seats Int32                    | [ {'payload':{'Seats':4},'schema':null} ]      | {'seats':4}
      json_each_row  | seats Int32                    | {'schema':'v2','payload':{'seats':4}}          | {'seats':4}
      json_each_row  | payload Json                   | {'schema':null,'payload':{'seats':4}}          | {'payload':{'seats':4}}
      json_each_row  | id Int32, payload String       | {'schema':null,'payload':{'id':1,'payload':'x'}} | {'id':1,'payload':'x'}
      json_each_row  | schema String, seats Int32     | {'schema':'v2','seats':4}                      | {'schema':'v2','seats':4}
      json_each_row  | born Date32, due Timestamp64   | {'born':'1931-05-06','due':'9999-12-31 00:00'} | {'born':'1931-05-06','due':'9999-12-31T00:00:00Z'}
      csv_with_names | id Int32, stop String          | id, stop\\n1, quay                             | {'id':1,'stop':'quay'}
      csv_with_names | id Int32, stop String          | id , stop\\n1 , ' a, b'                        | {'id':1,'stop':' a, b'}
      csv_with_names | id Int32, stop String          | id,stop\\n1, quay                              | {'id':1,'stop':' quay'}
      csv            | a String, b String, n Int32    | x, quay, 4                                     | {'a':'x','b':'quay','n':4}
      csv            | a String, b String             | x, quay                                        | {'a':'x','b':' quay'}
      """)
  void areReadAsMeant(String format, String columns, String message, String row) {
    assertThat(read(format, "SCHEMA (" + columns + ")", message)).containsExactly(row);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      seats Int32          | {'Seats':1,'SEATS':2}    | `seats` occurs twice
      seats Int32 NOT NULL | {'seats':''}             | `seats` is empty
      seats Int32          | {'seats':NaN}            | `seats` is NaN
      load Json            | {'load':[NaN]}           | `load` holds NaN
      due Timestamp        | {'due':1767225600}       | `data.timestamp.format_name` = "UNIX_TIME_SECONDS", "UNIX_TIME_MILLISECONDS" or "UNIX_TIME_MICROSECONDS"
      due TzTimestamp      | {'due':'2026-01-01T00:00Z'} | Europe/Berlin
      due Timestamp        | {'due':'1.2.2026'}       | `data.timestamp.format`
      born Date            | {'born':'1931-05-06'}    | declare Date32
      """)
  void areRefusedWhereUnclear(String columns, String message, String reason) {
    assertThatThrownBy(() -> read("json_each_row", "SCHEMA (" + columns + ")", message))
        .hasMessageContaining(reason);
  }

  @Test
  void aBareNanIsADouble() {
    assertThat(
            Yql.rows(
                "SELECT CAST(x AS String) AS x FROM t WITH (FORMAT = json_each_row, SCHEMA (x Double))",
                "{\"x\":NaN}",
                "{\"x\":-Infinity}"))
        .containsExactly("{\"x\":\"nan\"}", "{\"x\":\"-inf\"}");
  }

  @Test
  void jsonNeedsNoRegistryForItsFraming() {
    assertThat(
            Yql.rowsOf(
                "SELECT * FROM t WITH (FORMAT = json_each_row, SCHEMA (n Int32))",
                List.of(Framing.framed(100_001, Texts.bytes("{\"n\":1}")))))
        .containsExactly("{\"n\":1}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      format_name` = "UNIX_TIME_SECONDS"      | 1767225600.123456     | 00:00:00.123456
      format_name` = "UNIX_TIME_SECONDS"      | '1767225601'          | 00:00:01
      format_name` = "UNIX_TIME_SECONDS"      | 1.767225602e9         | 00:00:02
      format_name` = "unix_time_milliseconds" | 1767225600001.5       | 00:00:00.001500
      format_name` = "UNIX_TIME_MILLISECONDS" | 1767225600001         | 00:00:00.001000
      format_name` = "UNIX_TIME_MICROSECONDS" | 1767225600000001      | 00:00:00.000001
      format_name` = "POSIX"                  | '2026-01-01 00:00:03' | 00:00:03
      format` = "%d/%b/%Y:%H:%M:%S %z"        | '01/Jan/2026:01:00:04.25 +0100' | 00:00:04.250000
      """)
  void timesAreExactInEverySpelling(String option, String value, String time) {
    String with = "SCHEMA (t Timestamp), `data.timestamp." + option;
    assertThat(
            List.of(read("json_each_row", with, "{'t':" + value + "}"), read("csv", with, value)))
        .containsOnly(List.of("{'t':'2026-01-01T" + time + "Z'}"));
  }

  @Test
  void theWrappersSchemaGivesDecimalsAndTimes() {
    String message =
        "{'schema':{'type':'struct','fields':["
            + DECIMAL
            + ",{'field':'day','type':'int32','name':'org.apache.kafka.connect.data.Date'},{'field':'due','type':'int64','name':'io.debezium.time.MicroTimestamp'},{'field':'at','type':'int32','name':'io.debezium.time.Time'}]},'payload':{'fare':'+y4=','day':-1,'due':1500000,'at':3600000}}";
    assertThat(
            read(
                "json_each_row",
                "SCHEMA (fare Decimal(6, 2), day Date32, due Timestamp, at Interval)",
                message))
        .containsExactly(
            "{'fare':-12.34,'day':'1969-12-31','due':'1970-01-01T00:00:01.500000Z','at':'PT1H'}");
    assertThat(read("json_each_row", "SCHEMA (fare String, due Int64, at String)", message))
        .containsExactly("{'fare':'-12.34','due':1500000,'at':'01:00:00'}");
  }

  @Test
  void aChangeGivesTheRowAfterItOrBeforeADelete() {
    String select =
        "SELECT __op, __before.n AS was, * FROM t WITH (FORMAT = debezium_json, SCHEMA (id Int32, n Int32 NOT NULL))";
    assertThat(
            Yql.rows(
                select,
                "{\"op\":\"u\",\"before\":{\"id\":1,\"n\":2},\"after\":{\"id\":1,\"n\":3}}",
                "{\"op\":\"d\",\"before\":{\"id\":1},\"after\":null}",
                null))
        .containsExactly(
            "{\"__op\":\"u\",\"was\":2,\"id\":1,\"n\":3}",
            "{\"__op\":\"d\",\"was\":null,\"id\":1,\"n\":null}");
    assertThatThrownBy(() -> Yql.rows(select, "{\"id\":1}")).hasMessageContaining("no `op`");
    assertThatThrownBy(() -> Yql.rows(select, "{\"op\":\"t\"}"))
        .hasMessageContaining("changes no single row");
  }

  @ParameterizedTest
  @CsvSource({
    "Europe/Berlin, 2019-03-30T23:00:00Z, 2019-03-31T22:00:00Z",
    "Europe/Berlin, 2019-10-26T22:00:00Z, 2019-10-27T23:00:00Z",
    "Asia/Kathmandu, 2019-01-01T18:15:00Z, 2019-01-02T18:15:00Z",
    "America/Santiago, 2019-09-08T04:00:00Z, 2019-09-09T03:00:00Z"
  })
  void aDailyWindowGoesFromMidnightToMidnight(String zone, Instant start, Instant end) {
    String select =
        "SELECT HOP_START() AS a, HOP_END() AS b, COUNT(*) AS n FROM t WITH (FORMAT = csv, SCHEMA (t Timestamp), TIME_ZONE = '"
            + zone
            + "') GROUP BY HOP(t, 'P1D', 'P1D', 'PT0S')";
    assertThat(
            Yql.rows(
                select,
                Stream.of(start.minusMillis(1), start, end.minusMillis(1), end)
                    .map(Instant::toString)
                    .toArray(String[]::new)))
        .hasSize(3)
        .element(1)
        .isEqualTo("{\"a\":\"" + start + "\",\"b\":\"" + end + "\",\"n\":2}");
  }

  @Test
  void theNewTimesAreAggregatedAndGrouped() {
    String select =
        "SELECT day, MIN(born) AS first, MAX(AddTimezone(t, 'Asia/Tokyo')) AS last, SUM(t - born) AS age, Yson::From(day) AS text FROM t WITH (FORMAT = csv, SCHEMA (t Timestamp, born Date32), TIME_ZONE = 'Asia/Tokyo')"
            + " GROUP BY DateTime::MakeTzDate(AddTimezone(t, 'Asia/Tokyo')) AS day, HOP(AddTimezone(t, 'Asia/Tokyo'), 'P1D', 'P1D', 'PT0S')";
    assertThat(
            Yql.rows(select, "2019-01-01T16:00:00Z,1819-01-01", "2019-01-01T20:00:00Z,2019-01-01"))
        .containsExactly(
            "{'day':'2019-01-02,Asia/Tokyo','first':'1819-01-01','last':'2019-01-02T05:00:00,Asia/Tokyo','age':'P73050DT12H','text':'2019-01-02,Asia/Tokyo'}"
                .replace('\'', '"'));
  }

  @Test
  void whatWouldGiveWrongTimesIsRefused() {
    assertThatThrownBy(
            () -> read("csv", "SCHEMA (t Timestamp), `data.timestamp.format` = '%b %d %T'"))
        .hasMessageContaining("a pattern with the year");
    assertThatThrownBy(
            () ->
                read(
                    "csv",
                    "SCHEMA (t Timestamp), `data.timestamp.format` = '%d.%m.%Y'",
                    "31.02.2026"))
        .hasMessageContaining("no real time in the pattern");
    assertThatThrownBy(
            () ->
                Yql.rows(
                    "SELECT COUNT(*) FROM t GROUP BY HOP(AddTimezone(__ydb_write_time, 'Asia/Tokyo'), 'P1D', 'P1D', 'PT0S')"))
        .hasMessageContaining("add TIME_ZONE");
  }
}
