package dev.streamq.yql.value;

import java.util.HexFormat;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Bytes as the text of a string in C. Each character of these strings stands for one byte. */
public final class CEscapes {
  private static final String NAMED = "\"\\\r\n\t";
  private static final String NAMES = "\"\\rnt";
  private static final Pattern UNPRINTABLE = Pattern.compile("[^ -~]|[\"\\\\]|\\?(?=\\?)");
  private static final Pattern ESCAPE =
      Pattern.compile(
          "(?s)\\\\(?:x(\\p{XDigit}{1,2})|([0-3][0-7]{0,2}|[4-7][0-7]?)|u(\\p{XDigit}{4})|(.))");

  private CEscapes() {}

  /** A byte gets the shortest escape that the next character cannot be taken for a part of. */
  public static String escape(String raw) {
    return UNPRINTABLE
        .matcher(raw)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    "\\"
                        + code(
                            raw.charAt(found.start()),
                            found.end() < raw.length() ? raw.charAt(found.end()) : ' ')));
  }

  private static String code(char octet, char next) {
    if (NAMED.indexOf(octet) >= 0) {
      return String.valueOf(NAMES.charAt(NAMED.indexOf(octet)));
    }
    if (octet < 8 && (next < '0' || next > '7')) {
      return Integer.toString(octet);
    }
    return HexFormat.isHexDigit(next)
        ? "%03o".formatted((int) octet)
        : "x%02X".formatted((int) octet);
  }

  public static String unescape(String raw) {
    return ESCAPE.matcher(raw).replaceAll(found -> Matcher.quoteReplacement(meaning(found)));
  }

  private static String meaning(MatchResult escape) {
    if (escape.group(1) != null || escape.group(2) != null) {
      return Character.toString(
          escape.group(1) == null
              ? Integer.parseInt(escape.group(2), 8)
              : Integer.parseInt(escape.group(1), 16));
    }
    if (escape.group(3) != null) {
      return Texts.raw(Texts.bytes(Character.toString(Integer.parseInt(escape.group(3), 16))));
    }
    int letter = "abfnrtv".indexOf(escape.group(4));
    return letter < 0 ? escape.group(4) : String.valueOf("\007\b\f\n\r\t\013".charAt(letter));
  }
}
