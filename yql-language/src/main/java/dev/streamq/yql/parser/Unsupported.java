package dev.streamq.yql.parser;

import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Alternative;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.antlr.v4.runtime.Token;

/** Names the construct at a syntax error, where it is one that YQL or Flink SQL has and we lack. */
final class Unsupported {
  private static final String FLINK_SQL = Alternative.ADVICE + ": AS INSERT INTO table SELECT ...";
  private static final String USE_HOP =
      "In YQL, write GROUP BY HOP(time, hop, length, delay). Or: ";

  /** The first words of each construct, and what to say about it. */
  private static final Map<String, String> CONSTRUCTS =
      Map.ofEntries(
          Map.entry("MATCH_RECOGNIZE", Alternative.PATTERNS.refusal()),
          lacking("OVER", FLINK_SQL),
          lacking("WINDOW", FLINK_SQL),
          lacking("INTERSECT", FLINK_SQL),
          lacking("EXCEPT", "To leave out columns, write SELECT * WITHOUT column."),
          lacking("OFFSET", "Remove it."),
          lacking("EVALUATE", "Write the statements out."),
          lacking("PROCESS", "Use SELECT with a lambda."),
          lacking("REDUCE", "Use GROUP BY with a HOP."),
          lacking("TABLESAMPLE", "Filter with WHERE."),
          lacking("SAMPLE", "Filter with WHERE."),
          lacking("GROUPING SETS", "Write a SELECT for each, with UNION ALL."),
          lacking("VALUES", "To write fixed messages, run INSERT INTO TOPIC by itself."),
          lacking("EXISTS", "Write x IN (SELECT ...), or JOIN the table with LEFT SEMI JOIN."),
          lacking("FILTER", "Use COUNT_IF, or IF inside the aggregate."),
          lacking("UPDATE", "Use UPSERT INTO."),
          lacking("DELETE", "Use UPSERT INTO, with a column that marks the row."),
          lacking("USE", "Write the data source before each topic: source.topic."),
          lacking("CREATE", "Run it as a statement of its own, before the query."),
          lacking("DROP", "Run it as a statement of its own."),
          lacking("ALTER", "Run it as a statement of its own."),
          flinkOnly("TABLE (", USE_HOP),
          flinkOnly("FOR SYSTEM_TIME", "In YQL, write JOIN /*+ streamlookup */ ANY table. Or: "),
          flinkOnly("LATERAL", "In YQL, write FLATTEN LIST BY. Or: "),
          flinkOnly("UNNEST", "In YQL, write FLATTEN LIST BY. Or: "),
          flinkOnly("TRY_CAST", "In YQL, CAST itself gives NULL on failure. Or: "),
          flinkOnly("EXTRACT", "In YQL, write DateTime::GetHour(t) and its like. Or: "),
          flinkOnly("INTERVAL '", "In YQL, write Interval(\"PT1M\"). Or: "),
          flinkOnly("TIMESTAMP '", "In YQL, write Timestamp(\"2026-01-31T12:00:00Z\"). Or: "));

  private Unsupported() {}

  private static Map.Entry<String, String> lacking(String words, String remedy) {
    return Map.entry(words, words + " is not supported in YQL here. " + remedy);
  }

  private static Map.Entry<String, String> flinkOnly(String words, String remedy) {
    return Map.entry(
        words, words.replaceFirst(" [(']$", "") + " here is Flink SQL. " + remedy + FLINK_SQL);
  }

  /**
   * A construct's first word may have been taken for a name, so the error can lie just after it.
   */
  static Optional<StreamQException> near(List<Token> tokens, int error) {
    // The error for these lies somewhere in the types that follow them.
    for (int at = 0; at <= Math.min(error, tokens.size() - 2); at++) {
      String words = tokens.get(at).getText() + tokens.get(at + 1).getText();
      if (words.matches("(?i)\\w*Python\\w*::|(?:Variant|Enum)<")) {
        return Optional.of(
            StreamQException.invalid(
                Tokens.position(tokens.get(at)),
                (words.endsWith("<") ? Alternative.VARIANT : Alternative.PYTHON).refusal()));
      }
    }
    for (int at = Math.min(error, tokens.size() - 1); at >= Math.max(0, error - 1); at--) {
      Token token = tokens.get(at);
      String word = token.getText().toUpperCase(Locale.ROOT);
      String next = at + 1 < tokens.size() ? tokens.get(at + 1).getText() : "";
      String message =
          CONSTRUCTS.getOrDefault(
              word + " " + (next.startsWith("'") ? "'" : next.toUpperCase(Locale.ROOT)),
              CONSTRUCTS.get(word));
      if (at == error && word.equals("UNION")) {
        message = "UNION cannot stand here. A SELECT inside an expression reads one table.";
      }
      if (message != null) {
        return Optional.of(StreamQException.invalid(Tokens.position(token), message));
      }
    }
    return Optional.empty();
  }
}
