package dev.streamq.runtime.step;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.IntFunction;

/** Seeded queries over columns of many types, and messages for them with edge values and faults. */
final class RandomQueries {
  private static final String SCHEMA =
      "i8 Int8?, u8 Uint8?, i32 Int32?, u32 Uint32?, i64 Int64, u64 Uint64?, f Float?, d Double?, s String?, t Utf8?,"
          + " b Bool?, at Timestamp?, j Json?, l List<Int32>?, o Struct<n:Int64?, s:String?, p:Struct<d:Double?, b:Bool?>?>?";

  private static final List<String> INTEGERS =
      List.of(
          "i8",
          "u8",
          "i32",
          "u32",
          "i64",
          "u64",
          "o.n",
          "0",
          "1",
          "-1",
          "7u",
          "100",
          "1000l",
          "9223372036854775807",
          "__ydb_offset");
  private static final List<String> REALS = List.of("f", "d", "o.p.d", "0.0", "2.5", "0.1f");
  private static final List<String> TEXTS =
      List.of("s", "t", "o.s", "''", "'é'", "'a\\\"b'", "__key");
  private static final List<String> TYPES =
      List.of("Int8", "Uint8", "Int32", "Uint32", "Int64", "Uint64");
  private static final List<String> SIGNS = List.of("+", "-", "*", "/", "%");
  private static final List<String> ORDERS = List.of("=", "!=", "<", "<=", ">", ">=");

  private static final List<String> STRING_VALUES =
      List.of(
          "\"\"",
          "\"é\"",
          "\"\\u00e9\"",
          "\"a\\\"b\"",
          "\"12\"",
          "\"\\ud83d\\ude00\\n\"",
          "\"\\ud83d\"",
          "\"a text of more than sixteen bytes\"");
  private static final List<String> REAL_VALUES =
      List.of(
          "0",
          "-0.0",
          "2.5",
          "0.1",
          "-7",
          "1e30",
          "123456.789",
          "0.30000000000000004",
          "\"nan\"",
          "\"inf\"");
  private static final List<String> LONG_VALUES =
      List.of(
          "0",
          "1",
          "-1",
          "100",
          "1577836800000",
          "-9223372036854775808",
          "9223372036854775807",
          "\"5\"");
  private static final Map<String, List<String>> VALUES =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry("i8", List.of("0", "-1", "-128", "127")),
              Map.entry("u8", List.of("0", "1", "255")),
              Map.entry("i32", List.of("0", "-1", "-2147483648", "2147483647", "12345678")),
              Map.entry("u32", List.of("0", "7", "4294967295")),
              Map.entry("u64", List.of("0", "100", "9223372036854775808", "18446744073709551615")),
              Map.entry("f", REAL_VALUES),
              Map.entry("d", REAL_VALUES),
              Map.entry("s", STRING_VALUES),
              Map.entry("t", STRING_VALUES),
              Map.entry("b", List.of("true", "false")),
              Map.entry(
                  "at",
                  List.of(
                      "\"2019-12-31T23:59:58.5Z\"",
                      "\"2019-01-01 00:00:00\"",
                      "\"2100-01-01T00:00:00Z\"")),
              Map.entry("j", List.of("{\"a\": 1}", "[]", "\"x\"")),
              Map.entry("l", List.of("[]", "[1, 2, 3]")),
              Map.entry("undeclared", List.of("1", "{\"i64\":[true]}")),
              Map.entry(
                  "o",
                  List.of(
                      "{}",
                      "{\"n\":3,\"s\":\"é\"}",
                      "{\"p\":{\"d\":1.5,\"b\":true},\"s\":\"\\t\"}",
                      "{\"n\":-1,\"p\":null}"))));

  private final Random random;

  RandomQueries(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
  }

  String query() {
    String read =
        "src WITH (FORMAT = %s, SCHEMA (%s))"
            .formatted(random.nextInt(4) == 0 ? "json_list" : "json_each_row", SCHEMA);
    String rows =
        "(SELECT i8, u8, i32, u32, i64, u64, f, d, t, b, at, j, l, o, %s AS s, __key AS k, __ydb_offset AS n FROM %s WHERE %s)"
            .formatted("CAST(" + text(1) + " AS String)", read, flag(2));
    boolean nested = random.nextBoolean();
    String from = nested ? rows : read;
    String select =
        switch (random.nextInt(4)) {
          case 0 ->
              "SELECT k0, SUM(%s) AS x, MAX(%s) AS y FROM %s GROUP BY %s AS k0, HOP(%s, 'PT1S', 'PT1S', 'PT0S')"
                  .formatted(
                      integer(2),
                      real(2),
                      read,
                      random.nextBoolean() ? text(1) + " || s" : integer(1) + " + u8",
                      time());
          case 1 ->
              "SELECT "
                  + any()
                  + " AS x, item FROM "
                  + from
                  + " FLATTEN LIST BY l AS item WHERE "
                  + flag(1);
          default ->
              "SELECT %s AS `x\"\\\\`, %s AS y, %s AS z FROM %s%s"
                  .formatted(
                      any(), any(), any(), from, random.nextBoolean() ? "" : " WHERE " + flag(2));
        };
    return "INSERT INTO dst "
        + (nested && !select.contains("HOP(")
            ? select
                .replace(rows, "#")
                .replace("__key", "k")
                .replace("__ydb_offset", "n")
                .replace("#", rows)
            : select);
  }

  private String any() {
    return switch (random.nextInt(6)) {
      case 0 -> integer(3);
      case 1 -> real(3);
      case 2 -> text(2);
      case 3 -> flag(3);
      case 4 ->
          pick(
              List.of(
                  "o",
                  "o.p",
                  "l",
                  "j",
                  "NULL",
                  time(),
                  "<|a: " + integer(1) + ", b: <|c: " + text(1) + "|>|>"));
      default -> "<|a: " + integer(1) + ", b: (" + real(1) + ", o)|>.b";
    };
  }

  private String time() {
    return pick(
        List.of(
            "at", "DateTime::FromMilliseconds(i64)", "DateTime::FromSeconds(u32)", "Unwrap(at)"));
  }

  private String integer(int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(8)) {
      case 0 -> pick(INTEGERS);
      case 1 ->
          "CAST("
              + (random.nextInt(4) == 0 ? real(depth - 1) : integer(depth - 1))
              + " AS "
              + pick(TYPES)
              + ")";
      case 2 -> conditional(depth, this::integer);
      case 3 ->
          pick(
              List.of(
                  "LENGTH(" + text(depth - 1) + ")",
                  "ListLength(l)",
                  "JSON_VALUE(j, '$.a' RETURNING Int32)"));
      default -> "(" + integer(depth - 1) + " " + pick(SIGNS) + " " + integer(depth - 1) + ")";
    };
  }

  private String real(int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(5)) {
      case 0 -> pick(REALS);
      case 1 -> "CAST(" + number(depth - 1) + (random.nextBoolean() ? " AS Float)" : " AS Double)");
      case 2 -> conditional(depth, this::real);
      default -> "(" + real(depth - 1) + " " + pick(SIGNS) + " " + number(depth - 1) + ")";
    };
  }

  private String number(int depth) {
    return random.nextBoolean() ? integer(depth) : real(depth);
  }

  private String text(int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(5)) {
      case 1 -> conditional(depth, this::text);
      case 2 -> "(" + text(depth - 1) + " || " + pick(List.of("s", "'\\xff'", "'!'")) + ")";
      default -> pick(TEXTS);
    };
  }

  private String flag(int depth) {
    String order = " " + pick(ORDERS) + " ";
    return switch (depth == 0 ? 0 : random.nextInt(9)) {
      case 0 ->
          pick(
              List.of(
                  "b",
                  "o.p.b",
                  "TRUE",
                  "(o IS NULL)",
                  "(1 IS NULL)",
                  "(<|a: s|> IS NOT NULL)",
                  "(s IS NOT NULL)",
                  "(at > Timestamp('2019-06-01T00:00:00Z'))"));
      case 1 -> "(" + text(depth - 1) + order + text(depth - 1) + ")";
      case 2 -> "(NOT " + flag(depth - 1) + ")";
      case 3, 4 -> "(" + flag(depth - 1) + pick(List.of(" AND ", " OR ")) + flag(depth - 1) + ")";
      case 5 -> conditional(depth, this::flag);
      case 6 -> "(" + integer(depth - 1) + order + integer(depth - 1) + ")";
      default -> "(" + number(depth - 1) + order + number(depth - 1) + ")";
    };
  }

  private String conditional(int depth, IntFunction<String> value) {
    String one = value.apply(depth - 1);
    String other = value.apply(depth - 1);
    return pick(
        List.of(
            "IF(" + flag(depth - 1) + ", " + one + ", " + other + ")",
            "(CASE WHEN "
                + flag(depth - 1)
                + " THEN "
                + one
                + " WHEN b THEN "
                + other
                + " ELSE NULL END)",
            "COALESCE(" + one + ", " + other + ")",
            "COALESCE(NULL, " + one + ")",
            "Unwrap(" + one + ")"));
  }

  String message() {
    return switch (random.nextInt(25)) {
      case 0 -> object() + "\n" + object();
      case 1 -> object().replace("i64", pick(List.of("I64", "i32", "u8")));
      case 2 -> object().replace("}", pick(List.of("", ",}", "} x")));
      default -> object();
    };
  }

  private String object() {
    List<String> members = new ArrayList<>(List.of("\"i64\":" + pick(LONG_VALUES)));
    VALUES.forEach(
        (name, values) -> {
          if (random.nextInt(8) > 0) {
            members.add('"' + name + "\": " + (random.nextInt(12) == 0 ? "null" : pick(values)));
          }
        });
    if (random.nextBoolean()) {
      Collections.shuffle(members, random);
    }
    return "{" + String.join(",", members) + "}";
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
