package dev.streamq.runtime.format;

import static dev.streamq.yql.plan.MessageFormat.AVRO;
import static dev.streamq.yql.plan.MessageFormat.JSON_SCHEMA;
import static dev.streamq.yql.plan.MessageFormat.PROTOBUF;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.FieldMaskProto;
import dev.streamq.runtime.format.json.JsonFormat;
import dev.streamq.runtime.format.registry.Framing;
import dev.streamq.runtime.format.registry.SchemaLanguage;
import dev.streamq.runtime.preview.Yql;
import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.RegisteredSchema;
import dev.streamq.yql.plan.YqlPlan;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.TimeSpelling;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Avro, Protobuf and JSON Schema, apart from any registry. Avro's own library makes and checks its
 * bytes, and Protobuf's are spelled out.
 */
class SchemaLanguagesTest {
  private static Type type(String columns) {
    return ((Operation.Scan)
            ((YqlPlan)
                    Yql.plan(
                            "INSERT INTO o SELECT 'x' FROM t WITH (FORMAT = json_each_row, SCHEMA ("
                                + columns
                                + "))")
                        .body())
                .nodes()
                .get(0)
                .operation())
        .decoding()
        .schema();
  }

  private static RegisteredSchema schema(MessageFormat format, String text) {
    return new RegisteredSchema(1, format, text.replace('\'', '"'), List.of());
  }

  private static RegisteredSchema record(String fields) {
    return schema(AVRO, "{'type':'record','name':'R','fields':[" + fields + "]}");
  }

  private static RegisteredSchema proto(String text) {
    return schema(PROTOBUF, "syntax = 'proto3'; " + text);
  }

  private static byte[] avro(RegisteredSchema written, String json) throws IOException {
    Schema schema = new Schema.Parser().parse(written.text());
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    new GenericDatumWriter<>(schema)
        .write(
            new GenericDatumReader<>(schema)
                .read(null, DecoderFactory.get().jsonDecoder(schema, json.replace('\'', '"'))),
            EncoderFactory.get().directBinaryEncoder(bytes, null));
    return bytes.toByteArray();
  }

  /** With the columns of the newest schema. */
  private static String read(RegisteredSchema written, RegisteredSchema newest, byte[] payload) {
    return read(written, newest, SchemaLanguage.of(newest.format()).typeOf(newest), payload);
  }

  private static String read(
      RegisteredSchema written, RegisteredSchema newest, Type type, byte[] payload) {
    Object row =
        SchemaLanguage.of(written.format())
            .reader(written, newest, new Wanted(type, all -> true, TimeSpelling.ISO))
            .read(Framing.framed(1, payload));
    return Texts.string(new JsonWriter(type, false).write(row)).replace('"', '\'');
  }

  private static byte[] hex(String bytes) {
    return HexFormat.of().parseHex(bytes.replace(" ", ""));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      {'name':'a','type':'int'}                 | {'name':'x','type':{'type':'map','values':'double'}},{'name':'a','type':'int'} | {'x':{'k':1},'a':2} | {'a':2}
      {'name':'a','type':'int'}                 | {'name':'a','type':'long'}                | {'a':5000000000} | {'a':5000000000}
      {'name':'a','type':'double'}              | {'name':'a','type':'float'}               | {'a':0.1}        | {'a':0.1}
      {'name':'a','type':'int','default':7}     | {'name':'x','type':'int'}                 | {'x':1}          | {'a':7}
      {'name':'a','type':['null','int']}        | {'name':'x','type':'int'}                 | {'x':1}          | {'a':null}
      {'name':'a','type':'int'}                 | {'name':'b','type':'int','aliases':['a']} | {'b':1}          | {'a':1}
      {'name':'b','type':'int','aliases':['a']} | {'name':'a','type':'int'}                 | {'a':1}          | {'b':1}
      {'name':'a','type':'string'}              | {'name':'a','type':{'type':'enum','name':'E','symbols':['P','Q']}} | {'a':'Q'} | {'a':'Q'}
      {'name':'a','type':['int','string']}      | {'name':'a','type':['int','string']}      | {'a':{'string':'x'}} | {'a':'x'}
      {'name':'a','type':['null','R']}          | {'name':'a','type':['null','R']}          | {'a':{'R':{'a':{'R':{'a':null}}}}} | {'a':{'a':{'a':null}}}
      {'name':'a','type':{'type':'long','logicalType':'timestamp-micros'}} | {'name':'a','type':{'type':'long','logicalType':'timestamp-millis'}} | {'a':-1} | {'a':'1969-12-31T23:59:59.999000Z'}
      {'name':'a','type':{'type':'bytes','logicalType':'decimal','precision':5,'scale':2}} | {'name':'a','type':{'type':'bytes','logicalType':'decimal','precision':5,'scale':1}} | {'a':'A'} | {'a':6.5}
      """)
  void avroEvolves(String newest, String written, String value, String row) throws IOException {
    assertThat(read(record(written), record(newest), avro(record(written), value))).isEqualTo(row);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      {'name':'a','type':'string'}       | 02 31         | `a` is the string "1", which is no Int64
      {'name':'x','type':'int'}          | 02            | `a` is not in the message's schema and has no default
      {'name':'a','type':['null','int']} | 00            | `a` is null
      {'name':'a','type':['null','int']} | 08            | the choice 4
      {'name':'a','type':'int'}          | 02 02         | more bytes follow
      {'name':'a','type':'int'}          | ~~            | ends too early
      {'name':'x','type':'bytes'}        | feffffff07    | ends too early
      {'name':'x','type':{'type':'array','items':'null'}} | feffffff07 | more than 10000000 items
      {'name':'x','type':'R'}            | 00            | nested deeper than the limit of 100
      """)
  void avroThatCannotBeResolvedSaysWhy(String written, String bytes, String reason) {
    assertThatThrownBy(() -> read(record(written), record("{'name':'a','type':'int'}"), hex(bytes)))
        .isInstanceOf(BadValueException.class)
        .hasMessageContaining(reason);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      message M { int32 a = 1; }             | message M { int64 b = 1; string c = 2; } | 00 08 80e497d012 1201 78 | {'a':5000000000}
      message M { int32 a = 1; string c = 2; } | message M { int32 a = 1; }             | 00 0801             | {'a':1,'c':''}
      message M { optional int32 a = 1; uint32 b = 2; } | ~~                            | 00 10 ffffffff0f    | {'a':null,'b':4294967295}
      message M { oneof k { sint32 a = 1; string b = 2; } } | ~~                        | 00 1201 78 0801     | {'a':-1,'b':null}
      message M { repeated int32 a = 1; map<int32, string> m = 2; } | ~~                | 00 0a020102 0803 1205 0807 120178 | {'a':[1,2,3],'m':[[7,'x']]}
      message M { E e = 1; E f = 2; } enum E { P = 0; Q = 1; } | ~~                     | 00 0801 1009        | {'e':'Q','f':'9'}
      message M { int32 a = 1; }             | message M { int32 x = 9; } message N { message O { int32 a = 3; } } | 04 02 00 1805 | {'a':5}
      message M { M next = 1; }              | ~~                                       | 00 0a02 0a00        | {'next':{'next':{'next':null}}}
      import 'google/protobuf/timestamp.proto'; message M { google.protobuf.Timestamp t = 1; google.protobuf.Int32Value n = 2 [deprecated = true]; } | ~~ | 00 0a05 0801 10e807 1200 | {'t':'1970-01-01T00:00:01.000001Z','n':0}
      """)
  void protobufEvolves(String newest, String written, String bytes, String row) {
    assertThat(read(proto(written.isEmpty() ? newest : written), proto(newest), hex(bytes)))
        .isEqualTo(row);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      message M { string a = 1; } | 00 0a01 78 | `a` is the string "x"
      message M { int32 a = 1; }  | 02 06      | names a message that the schema does not have
      message M { int32 a = 1; }  | 00 08      | is not Protobuf of the schema
      message M { int32 a = 1; } message N { int32 x = 1; } | 02 02 0801 | of the type "N", which has none of the columns
      message M { Other a = 1; }  | 00         | "Other" is not defined
      """)
  void protobufThatCannotBeResolvedSaysWhy(String written, String bytes, String reason) {
    assertThatThrownBy(() -> read(proto(written), proto("message M { int32 a = 1; }"), hex(bytes)))
        .isInstanceOf(BadValueException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void aCompiledFileIsASchemaToo() {
    RegisteredSchema compiled =
        schema(
            PROTOBUF,
            Base64.getEncoder()
                .encodeToString(
                    FieldMaskProto.getDescriptor().toProto().toBuilder()
                        .setPackage("own")
                        .build()
                        .toByteArray()));
    assertThat(read(compiled, compiled, hex("00 0a0178"))).isEqualTo("{'paths':['x']}");
  }

  @Test
  void anotherAvroRecordIsNoRowOfNulls() {
    RegisteredSchema other =
        schema(AVRO, "{'type':'record','name':'Other','fields':[{'name':'x','type':'int'}]}");
    assertThatThrownBy(() -> read(other, record("{'name':'a','type':['null','int']}"), hex("02")))
        .hasMessageContaining("none of the columns");
  }

  @Test
  void aJsonSchemaGivesItsColumns() {
    RegisteredSchema schema =
        schema(
            JSON_SCHEMA,
            "{'type':'object','properties':{'id':{'type':'integer'},'at':{'oneOf':[{'type':'null'},{'type':'string','format':'date-time'}]},'next':{'$ref':'#/definitions/n'}},'definitions':{'n':{'properties':{'next':{'$ref':'#/definitions/n'}}}}}");
    assertThat(SchemaLanguage.of(JSON_SCHEMA).typeOf(schema))
        .hasToString("Struct<id:Int64?, at:Timestamp64?, next:Struct<next:Json?>?>?");
  }

  @ParameterizedTest
  @EnumSource(names = {"AVRO", "PROTOBUF", "JSON_SCHEMA"})
  void whatIsWrittenIsReadBack(MessageFormat format) {
    Type type =
        type(
            "b Bool, i Int32, u Uint32, n Int64, f Float, s String, d Decimal(9, 2), day Date32, at Timestamp64, span Interval, l List<Struct<x: Int64?>>, m Dict<String, Double>, none String");
    String row =
        "{'b':false,'i':-1,'u':4294967295,'n':0,'f':0.5,'s':'é','d':-1.5,'day':'1900-01-01','at':'1969-12-31T23:59:59.500000Z','span':'-PT1.5S','l':[{'x':1},{'x':null}],'m':{'k':2},'none':null}";
    Object value =
        JsonFormat.single(type, all -> true, TimeSpelling.ISO)
            .read(Texts.bytes(row.replace('\'', '"')));
    SchemaLanguage language = SchemaLanguage.of(format);
    RegisteredSchema schema = schema(format, language.schemaFor(type, null));
    assertThat(read(schema, schema, type, language.writer(schema.text(), type).apply(value)))
        .isEqualTo(row);
    assertThat(language.schemaFor(type, schema))
        .as("the schema of the same output, compiled again")
        .isEqualTo(schema.text());
  }

  @Test
  void avroOutputKeepsTheSubjectsNameAndUnits() throws IOException {
    SchemaLanguage language = SchemaLanguage.of(AVRO);
    Type type = type("at Timestamp, tags List<String>");
    Schema schema =
        new Schema.Parser()
            .parse(
                language.schemaFor(
                    type,
                    record(
                        "{'name':'at','type':{'type':'long','logicalType':'timestamp-millis'}}")));
    byte[] bytes =
        language
            .writer(schema.toString(), type)
            .apply(new Object[] {5000L, new Object[] {Texts.bytes("x"), null}});
    assertThat(schema.getFullName()).isEqualTo("R");
    assertThat(
            new GenericDatumReader<>(schema)
                .read(null, DecoderFactory.get().binaryDecoder(bytes, null)))
        .hasToString("{\"at\": 5, \"tags\": [\"x\", null]}");
  }

  @Test
  void protobufOutputNeverReusesANumber() {
    SchemaLanguage language = SchemaLanguage.of(PROTOBUF);
    String second =
        language.schemaFor(
            type("c String, a String"),
            proto("package p; message M { string a = 1; string b = 2; }"));
    assertThat(second).contains("package p;", "message M", "reserved 2;", "c = 3;", "a = 1;");
    assertThat(language.schemaFor(type("a String, b String"), schema(PROTOBUF, second)))
        .contains("reserved 2;", "reserved 3;", "b = 4;");
  }

  @Test
  void damagedBytesAreOnlyEverBadValues() {
    Random random = new Random(1);
    RegisteredSchema avro =
        record(
            "{'name':'a','type':['null','string','R']},{'name':'b','type':{'type':'map','values':{'type':'array','items':'long'}}}");
    for (RegisteredSchema schema :
        List.of(avro, proto("message M { M a = 1; map<string, sint64> b = 2; }"))) {
      Type type = SchemaLanguage.of(schema.format()).typeOf(schema);
      ValueReader reader =
          SchemaLanguage.of(schema.format())
              .reader(schema, null, new Wanted(type, all -> true, TimeSpelling.ISO));
      int refused = 0;
      for (int i = 0; i < 5000; i++) {
        byte[] bytes = new byte[random.nextInt(12)];
        for (int at = 0; at < bytes.length; at++) {
          bytes[at] = (byte) (random.nextBoolean() ? 2 * random.nextInt(3) : random.nextInt());
        }
        try {
          reader.read(Framing.framed(1, bytes));
        } catch (BadValueException e) {
          refused++;
        }
      }
      assertThat(refused).isStrictlyBetween(0, 5000);
    }
  }
}
