package dev.streamq.yql.function.library;

import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Operands;
import dev.streamq.yql.function.Values;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The functions of {@code Unicode::} that have no counterpart on bytes. Positions count characters,
 * from 0.
 */
public final class UnicodeFunctions {
  private static final Type UTF8 = Type.UTF8;
  private static final Pattern MARKS = Pattern.compile("\\p{M}");

  /** As C reads a number: spaces, a sign, and perhaps 0x. */
  private static final Pattern NUMBER = Pattern.compile("\\s*([+-]?)(0[xX])?([0-9a-zA-Z]+)");

  private UnicodeFunctions() {}

  public static void define(Library library) {
    Map<String, UnaryOperator<String>> edits =
        Map.of(
            "ToLower", text -> mapped(text, Character::toLowerCase),
            "ToUpper", text -> mapped(text, Character::toUpperCase),
            "ToTitle", UnicodeFunctions::title,
            "Reverse", text -> new StringBuilder(text).reverse().toString());
    edits.forEach(
        (name, edit) -> {
          Operands.Body body =
              args -> Texts.isUtf8(args.bytes(0)) ? Texts.bytes(edit.apply(args.text(0))) : null;
          library.function("Unicode::" + name).takes(UTF8).returns(UTF8, body);
          library.function("String::" + name).takes(Type.STRING).returns(Type.STRING, body);
        });
    edit(library.function("Unicode::Strip"), String::strip);
    edit(
        library.function("Unicode::Normalize"),
        text -> Normalizer.normalize(text, Normalizer.Form.NFC));
    for (Normalizer.Form form : Normalizer.Form.values()) {
      edit(library.function("Unicode::Normalize" + form), text -> Normalizer.normalize(text, form));
    }
    library
        .function("Unicode::Fold")
        .takes(UTF8)
        .option("Language", Type.STRING)
        .option("DoLowerCase", Type.BOOL)
        .option("DoRenyxa", Type.BOOL)
        .option("DoSimpleCyr", Type.BOOL)
        .option("FillOffset", Type.BOOL)
        .returns(UTF8, args -> Texts.bytes(fold(args)));
    library
        .function("Unicode::IsUtf")
        .takes(Type.STRING)
        .returns(Type.BOOL, args -> Texts.isUtf8(args.bytes(0)));
    library
        .function("Unicode::GetLength")
        .takes(UTF8)
        .returns(Type.UINT64, args -> args.text(0).codePoints().count());
    library
        .function("Unicode::ToCodePointList")
        .takes(UTF8)
        .returns(Type.list(Type.UINT32), args -> StringFunctions.numbers(args.text(0)));
    library
        .function("Unicode::FromCodePointList")
        .takes(Type.list(Type.INT64))
        .returns(
            UTF8,
            args ->
                Texts.bytes(
                    StringFunctions.ofNumbers(
                        args.list(0), UnicodeFunctions::isCharacter, "character")));
    defineSearches(library);
    library
        .function("Unicode::TryToUint64")
        .takes(UTF8)
        .option("Base", Type.INT64)
        .returns(Type.UINT64, UnicodeFunctions::number);
    library
        .function("Unicode::ToUint64")
        .takes(UTF8)
        .option("Base", Type.INT64)
        .returns(
            Type.UINT64,
            args ->
                Optional.ofNullable(number(args))
                    .orElseThrow(
                        () -> new BadValueException(Texts.quote(args.text(0)) + " is no Uint64")));
  }

  private static void defineSearches(Library library) {
    library
        .function("Unicode::Substring")
        .takes(UTF8)
        .option("From", Type.INT64)
        .option("Count", Type.INT64)
        .returns(
            UTF8,
            args -> {
              int[] points = args.text(0).codePoints().toArray();
              int from = args.size(1, points.length, 0);
              return Texts.bytes(
                  new String(
                      points, from, args.size(2, points.length - from, points.length - from)));
            });
    for (boolean last : List.of(false, true)) {
      library
          .function(last ? "Unicode::RFind" : "Unicode::Find")
          .takes(UTF8, UTF8)
          .option("From", Type.INT64)
          .returns(Type.UINT64, args -> find(args, last));
    }
  }

  private static @Nullable Long find(Values args, boolean last) {
    String text = args.text(0);
    int length = text.codePointCount(0, text.length());
    int from = args.size(2, length + 1, last ? length : 0);
    int start = text.offsetByCodePoints(0, Math.min(from, length));
    int at = last ? text.lastIndexOf(args.text(1), start) : text.indexOf(args.text(1), start);
    return at < 0 || (!last && from > length) ? null : (long) text.codePointCount(0, at);
  }

  private static void edit(Definition function, UnaryOperator<String> edit) {
    function.takes(UTF8).returns(UTF8, args -> Texts.bytes(edit.apply(args.text(0))));
  }

  /** One character for each, so that ß has no upper case. */
  private static String mapped(String text, IntUnaryOperator change) {
    StringBuilder result = new StringBuilder(text.length());
    text.codePoints().map(change).forEach(result::appendCodePoint);
    return result.toString();
  }

  private static String title(String text) {
    int second = text.isEmpty() ? 0 : text.offsetByCodePoints(0, 1);
    return mapped(text.substring(0, second), Character::toTitleCase)
        + mapped(text.substring(second), Character::toLowerCase);
  }

  /** Going through upper case turns ß into ss. */
  private static String fold(Values args) {
    Locale locale =
        args.has(1) && args.text(1).matches("(?i)tur.*")
            ? Locale.forLanguageTag("tr")
            : Locale.ROOT;
    String text =
        args.flag(2, true) ? args.text(0).toUpperCase(locale).toLowerCase(locale) : args.text(0);
    return args.flag(3, true)
        ? Normalizer.normalize(
            MARKS.matcher(Normalizer.normalize(text, Normalizer.Form.NFD)).replaceAll(""),
            Normalizer.Form.NFC)
        : text;
  }

  private static boolean isCharacter(long point) {
    return point >= 0
        && point <= Character.MAX_CODE_POINT
        && (point < Character.MIN_SURROGATE || point > Character.MAX_SURROGATE);
  }

  /** Without a base, 0x means 16 and a leading 0 means 8. A negative number wraps around. */
  private static @Nullable Long number(Values args) {
    Matcher parts = NUMBER.matcher(args.text(0));
    int given = args.size(1, Integer.MAX_VALUE, 0);
    if (!parts.matches() || (parts.group(2) != null && given != 0 && given != 16)) {
      return null;
    }
    int unmarked = parts.group(3).startsWith("0") ? 8 : 10;
    int marked = parts.group(2) == null ? unmarked : 16;
    try {
      long value = Long.parseUnsignedLong(parts.group(3), given == 0 ? marked : given);
      return parts.group(1).equals("-") ? -value : value;
    } catch (NumberFormatException e) {
      return null;
    }
  }
}
