package dev.streamq.runtime.format;

import static java.util.Objects.requireNonNullElse;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The spaces that people type after separators, as in {@code 1, east, 940}. */
public final class CsvPadding {
  private final String delimiter;
  private final Pattern quotedOrSeparator;

  public CsvPadding(String delimiter) {
    this.delimiter = delimiter;
    this.quotedOrSeparator =
        Pattern.compile("(\"[^\"]*+\")|(?:(?<! ) ++)?" + Pattern.quote(delimiter) + "( *+)");
  }

  /**
   * The text without spaces around its separators, if its first line has one after each. Otherwise
   * the text itself.
   */
  public String removeFrom(String text) {
    int first = text.indexOf(delimiter);
    if (first < 0 || !text.startsWith(" ", first + delimiter.length()) || delimiter.equals(" ")) {
      return text;
    }
    String line = text.lines().filter(next -> !next.isBlank()).findFirst().orElse("");
    if (quotedOrSeparator
        .matcher(line)
        .results()
        .anyMatch(part -> "".equals(part.group(2)) && part.end() < line.length())) {
      return text;
    }
    return quotedOrSeparator
        .matcher(text)
        .replaceAll(part -> Matcher.quoteReplacement(requireNonNullElse(part.group(1), delimiter)));
  }
}
