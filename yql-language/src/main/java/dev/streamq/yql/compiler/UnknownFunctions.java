package dev.streamq.yql.compiler;

import dev.streamq.error.StreamQException;
import dev.streamq.error.Suggestions;
import dev.streamq.yql.ast.Alternative;
import dev.streamq.yql.ast.Expr;
import dev.streamq.yql.function.Library;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What to say about a function that YQL does not have here. */
final class UnknownFunctions {
  /** Functions of Flink SQL, and what YQL has for them. */
  private static final Map<String, String> COUNTERPARTS =
      Map.ofEntries(
          Map.entry("UPPER", "String::AsciiToUpper or Unicode::ToUpper"),
          Map.entry("LOWER", "String::AsciiToLower or Unicode::ToLower"),
          Map.entry("TRIM", "String::Strip"),
          Map.entry("CONCAT", "||"),
          Map.entry("REPLACE", "String::ReplaceAll"),
          Map.entry("CHAR_LENGTH", "Unicode::GetLength"),
          Map.entry("SPLIT", "String::SplitToList"),
          Map.entry("ROUND", "Math::Round"),
          Map.entry("FLOOR", "Math::Floor"),
          Map.entry("CEIL", "Math::Ceil"),
          Map.entry("IFNULL", "??"),
          Map.entry("NULLIF", "IF(a IS DISTINCT FROM b, a)"),
          Map.entry("NOW", "CurrentUtcTimestamp(TableRow())"),
          Map.entry("PROCTIME", "CurrentUtcTimestamp(TableRow())"),
          Map.entry("DATE_FORMAT", "DateTime::Format"),
          Map.entry("TO_TIMESTAMP", "CAST(text AS Timestamp)"),
          Map.entry("TO_TIMESTAMP_LTZ", "DateTime::FromMilliseconds"),
          Map.entry("CARDINALITY", "ListLength"),
          Map.entry("JSON_OBJECT", "AsStruct"),
          Map.entry("REGEXP_REPLACE", "Re2::Replace"),
          Map.entry("REGEXP_EXTRACT", "Re2::Capture"),
          Map.entry("ARRAY_AGG", "AGGREGATE_LIST"),
          Map.entry("TUMBLE", "HOP with a hop as long as the window"));

  /** Patterns for the names of YDB's functions that are left out, and what to do without them. */
  private static final Map<String, String> LEFT_OUT =
      Map.of(
          "\\w*HISTOGRAM\\w*", "Give PERCENTILE a List of fractions.",
          "(?:MULTI_?)?AGGREGATE_?BY", "Call each aggregate by its name.",
          "PCRE2?::.*|(?:PIRE|HYPERSCAN)::(?:CAPTURE|REPLACE|BACKTRACKING.*)",
              "Use the same function of Re2::.",
          "DIGEST::(?:CITY|FNV|CRC64|FARM|SIP|HIGHWAY|SUPER|ARGON|BLAKE|INT|MD5HALF|MURMURHASH2A).*",
              "Use Digest::XXH3 or Digest::Sha256, if the values need not be YDB's.",
          "MATH::(?:ERF.*|[LT]GAMMA)|UNICODE::TRANSLIT|URL::(?:GETOWNER|IS\\w*TLD)",
              "Write it in Java, as " + Alternative.PYTHON.example() + " shows.");

  private static final String FLINK_SQL = "a Flink SQL body, without DO BEGIN";

  private UnknownFunctions() {}

  static StreamQException refuse(Expr.Name function) {
    String name = function.name();
    String upper = name.toUpperCase(Locale.ROOT);
    Optional<String> leftOut =
        LEFT_OUT.keySet().stream().filter(upper::matches).map(LEFT_OUT::get).findFirst();
    String message;
    if (leftOut.isPresent()) {
      message = name + " is not supported here. " + leftOut.get();
    } else if (COUNTERPARTS.containsKey(upper)) {
      message =
          name
              + " is Flink SQL. In YQL use "
              + COUNTERPARTS.get(upper)
              + ", or write "
              + FLINK_SQL
              + ".";
    } else if (upper.equals("HOP") || upper.equals("HOPPINGWINDOW")) {
      message =
          name + " stands only in GROUP BY. For a window's bounds use HOP_START() and HOP_END().";
    } else if (TypeCalls.names().contains(name)) {
      message =
          name
              + " gives a type, and a value is needed here. To see a type, put it into FormatType.";
    } else if (ListAggregates.NAMES.stream().anyMatch(name::equalsIgnoreCase)) {
      message =
          "Write ListAggregate(list, AggregationFactory(\"SUM\")), or the same with DictAggregate.";
    } else if (upper.matches("\\w*PYTHON\\w*::.*")) {
      message = Alternative.PYTHON.refusal();
    } else if (upper.matches(
        "(?:AS|DYNAMIC)?(?:VARIANT|ENUM)|VARIANT_?ITEM|VISIT(?:_?OR_?DEFAULT)?|WAY")) {
      message = Alternative.VARIANT.refusal();
    } else if (Set.of("SESSIONWINDOW", "ROLLUP", "CUBE").contains(upper)) {
      message = name + " is not supported in YQL here. Write " + FLINK_SQL + ".";
    } else {
      String guess = Suggestions.among(name, Library.names());
      message =
          "The function "
              + name
              + " is unknown or not supported."
              + (guess.isEmpty() ? " For Flink's own functions write " + FLINK_SQL + "." : guess);
    }
    return StreamQException.invalid(function.position(), message);
  }
}
