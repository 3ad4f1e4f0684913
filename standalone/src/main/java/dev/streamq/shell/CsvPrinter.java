package dev.streamq.shell;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintWriter;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;

/** A header and a line for each row. NULL is an empty field, and the empty string is {@code ""}. */
final class CsvPrinter implements Printer {
  private static final CSVFormat FORMAT = CSVFormat.RFC4180;
  private static final Pattern FORMULA = Pattern.compile("(?s)[=+\\-@\\t\\r].*");
  private static final Pattern HARMLESS = Pattern.compile("[+-](?:[IUD]|[0-9]+(?:\\.[0-9]+)?)");

  private final PrintWriter out;
  private boolean headed;

  CsvPrinter(PrintWriter out) {
    this.out = out;
  }

  @Override
  public void page(Page page) {
    if (!headed) {
      out.println(page.columns().stream().map(CsvPrinter::text).collect(joining(",")));
      headed = true;
    }
    page.rows()
        .forEach(row -> out.println(row.stream().map(CsvPrinter::field).collect(joining(","))));
  }

  @Override
  public void end() {
    // The format has no footer.
  }

  private static String field(JsonNode value) {
    String text = Page.text(value);
    if (text == null) {
      return "";
    }
    return value.isNumber() ? text : text(text);
  }

  /** A spreadsheet would run text that starts like a formula, unless an apostrophe comes first. */
  private static String text(String text) {
    return FORMAT.format(
        FORMULA.matcher(text).matches() && !HARMLESS.matcher(text).matches() ? "'" + text : text);
  }
}
