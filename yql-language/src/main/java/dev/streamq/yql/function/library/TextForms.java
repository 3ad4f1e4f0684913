package dev.streamq.yql.function.library;

import static java.util.stream.Collectors.joining;

import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.RowBudget;
import dev.streamq.yql.value.CEscapes;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.text.translate.EntityArrays;
import org.apache.commons.text.translate.LookupTranslator;

/** The functions of {@code String::} that escape a text, or write a number for people to read. */
public final class TextForms {
  private static final Pattern UNSAFE_IN_QUERY = Pattern.compile("[^\\w !$*./;@^~-]");
  private static final Map<CharSequence, CharSequence> HTML =
      Map.of("\"", "&quot;", "'", "&#39;", "<", "&lt;", ">", "&gt;", "&", "&amp;");
  private static final List<String> PREFIXES = List.of("", "K", "M", "G", "T");

  private TextForms() {}

  public static void define(Library library) {
    edit(library, "EscapeC", CEscapes::escape);
    edit(library, "UnescapeC", CEscapes::unescape);
    edit(library, "EncodeHtml", new LookupTranslator(HTML)::translate);
    edit(library, "DecodeHtml", new LookupTranslator(EntityArrays.invert(HTML))::translate);
    edit(library, "CgiEscape", raw -> UrlFunctions.encode(raw, UNSAFE_IN_QUERY).replace(' ', '+'));
    edit(library, "CgiUnescape", UrlFunctions::decode);
    edit(library, "HexText", raw -> eachByte(raw, 16, 2));
    edit(library, "BinText", raw -> eachByte(raw, 2, 8));
    number(library, "Hex", Type.UINT64, bits -> "0x" + digits(bits, 16, 16));
    number(library, "Bin", Type.UINT64, bits -> "0b" + digits(bits, 2, 64));
    number(
        library,
        "SHex",
        Type.INT64,
        value -> (value < 0 ? "-0x" : "0x") + digits(value < 0 ? -value : value, 16, 16));
    number(
        library,
        "SBin",
        Type.INT64,
        value -> (value < 0 ? "-0b" : "0b") + digits(value < 0 ? -value : value, 2, 64));
    number(library, "HumanReadableQuantity", Type.UINT64, count -> scaled(count, 1000));
    number(
        library,
        "HumanReadableBytes",
        Type.UINT64,
        count -> scaled(count, 1024) + (Long.compareUnsigned(count, 1024) < 0 ? "B" : "iB"));
    number(library, "HumanReadableDuration", Type.UINT64, TextForms::duration);
  }

  private static void edit(Library library, String name, UnaryOperator<String> edit) {
    library
        .function("String::" + name)
        .takes(Type.STRING)
        .returns(
            Type.STRING,
            args -> {
              // A byte becomes nine at most.
              RowBudget.require(9L * args.bytes(0).length);
              return Texts.fromRaw(edit.apply(args.raw(0)));
            });
  }

  private static void number(Library library, String name, Type type, LongFunction<String> text) {
    library
        .function("String::" + name)
        .takes(type)
        .returns(Type.STRING, args -> Texts.bytes(text.apply(args.integer(0))));
  }

  private static String eachByte(String raw, int radix, int width) {
    StringBuilder text = new StringBuilder();
    raw.chars()
        .forEach(
            octet -> text.append(text.isEmpty() ? "" : " ").append(digits(octet, radix, width)));
    return text.toString();
  }

  private static String digits(long bits, int radix, int width) {
    String digits = Long.toUnsignedString(bits, radix).toUpperCase(Locale.ROOT);
    return "0".repeat(width - digits.length()) + digits;
  }

  private static String scaled(long count, int base) {
    double value = Scalars.real(count, Kind.UINT64);
    int power = 0;
    while (value >= base && power < PREFIXES.size() - 1) {
      value /= base;
      power++;
    }
    return shortly(value) + PREFIXES.get(power);
  }

  /** With three digits, or all that stand before the point. */
  private static String shortly(double value) {
    int places = value < 100 ? 1 : 0;
    return new BigDecimal(value)
        .setScale(value < 10 ? 2 : places, RoundingMode.HALF_UP)
        .stripTrailingZeros()
        .toPlainString();
  }

  private static String duration(long micros) {
    long millis = Long.divideUnsigned(micros, Times.MILLISECOND);
    if (millis < 1000) {
      return millis == 0 ? micros + "us" : shortly(micros / 1000.0) + "ms";
    }
    Duration length = Duration.ofMillis(millis);
    return length.toMinutes() == 0
        ? shortly(millis / 1000.0) + "s"
        : Stream.of(
                length.toDays() + "d",
                length.toHoursPart() + "h",
                length.toMinutesPart() + "m",
                length.toSecondsPart() + "s")
            .filter(part -> !part.startsWith("0"))
            .collect(joining(" "));
  }
}
