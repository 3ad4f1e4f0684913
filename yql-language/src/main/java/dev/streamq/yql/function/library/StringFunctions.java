package dev.streamq.yql.function.library;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Coercions;
import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Operands;
import dev.streamq.yql.function.Values;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.LongPredicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/** The functions on strings. Those outside {@code Unicode::} count bytes, from 0. */
public final class StringFunctions {
  private static final Type STRING = Type.STRING;
  private static final Type UTF8 = Type.UTF8;
  private static final long MAX_DISTANCE_STEPS = 100_000_000;

  private StringFunctions() {}

  public static void define(Library library) {
    library
        .function("||")
        .checks(StringFunctions::checkConcat)
        .binds(operands -> operands.strict(args -> join(args.items, new byte[0])));
    library
        .function("LENGTH", "LEN")
        .takes(STRING)
        .returns(Type.UINT32, args -> (long) args.bytes(0).length);
    library
        .function("SUBSTRING", "String::Substring")
        .takes(STRING)
        .option("From", Type.INT64)
        .option("Count", Type.INT64)
        .returns(
            STRING,
            args -> {
              int from = args.size(1, args.bytes(0).length, 0);
              int rest = args.bytes(0).length - from;
              return Arrays.copyOfRange(args.bytes(0), from, from + args.size(2, rest, rest));
            });
    defineSearches(library);
    defineEdits(library);
    defineAscii(library);
    split(library.function("String::SplitToList"), STRING);
    split(library.function("Unicode::SplitToList"), UTF8);
    join(library.function("String::JoinFromList", "ListConcat"), STRING);
    join(library.function("Unicode::JoinFromList"), UTF8);
  }

  private static Expression checkConcat(CallSite site) {
    List<Expression> parts = new ArrayList<>();
    for (int i = 0; i < site.count(); i++) {
      parts.add(site.as(i, STRING));
    }
    boolean text = parts.stream().allMatch(part -> Coercions.implicit(part, UTF8).isPresent());
    return site.call(
        text && parts.stream().anyMatch(part -> part.type().equals(UTF8)) ? UTF8 : STRING, parts);
  }

  /** NULLs are left out. */
  private static byte[] join(@Nullable Object[] parts, byte[] separator) {
    long length = 0;
    for (Object part : parts) {
      length += part == null ? 0 : ((byte[]) part).length + (long) separator.length;
    }
    ByteBuffer joined =
        ByteBuffer.allocate(Values.stringLength(Math.max(0, length - separator.length)));
    boolean first = true;
    for (Object part : parts) {
      if (part != null) {
        joined.put(separator, 0, first ? 0 : separator.length).put((byte[]) part);
        first = false;
      }
    }
    return joined.array();
  }

  private static void join(Definition function, Type type) {
    function
        .takes(Type.list(type))
        .option("Separator", type)
        .returns(type, args -> join(args.list(0), args.has(1) ? args.bytes(1) : new byte[0]));
  }

  private static void defineSearches(Library library) {
    search(library.function("FIND")).returns(Type.UINT32, args -> orNull(find(args)));
    search(library.function("RFIND")).returns(Type.UINT32, args -> orNull(findLast(args)));
    search(library.function("String::Find")).returns(Type.INT64, StringFunctions::find);
    search(library.function("String::ReverseFind")).returns(Type.INT64, StringFunctions::findLast);
    test(library.function("String::Contains"), String::contains);
    test(library.function("String::StartsWith", "String::HasPrefix"), String::startsWith);
    test(library.function("String::EndsWith", "String::HasSuffix"), String::endsWith);
    library
        .function("StartsWith")
        .takes(STRING, STRING)
        .returns(Type.BOOL, args -> args.raw(0).startsWith(args.raw(1)));
    library
        .function("EndsWith")
        .takes(STRING, STRING)
        .returns(Type.BOOL, args -> args.raw(0).endsWith(args.raw(1)));
    test(
        library.function(
            "String::AsciiStartsWithIgnoreCase",
            "String::StartsWithIgnoreCase",
            "String::HasPrefixIgnoreCase"),
        (text, part) -> shiftCase(text, 'A').startsWith(shiftCase(part, 'A')));
    test(
        library.function(
            "String::AsciiEndsWithIgnoreCase",
            "String::EndsWithIgnoreCase",
            "String::HasSuffixIgnoreCase"),
        (text, part) -> shiftCase(text, 'A').endsWith(shiftCase(part, 'A')));
    test(
        library.function("String::AsciiContainsIgnoreCase"),
        (text, part) -> shiftCase(text, 'A').contains(shiftCase(part, 'A')));
  }

  private static Definition search(Definition function) {
    return function.takes(STRING, STRING).option("From", Type.INT64);
  }

  private static long find(Values args) {
    int from = args.size(2, Integer.MAX_VALUE, 0);
    return from > args.bytes(0).length ? -1 : args.raw(0).indexOf(args.raw(1), from);
  }

  private static long findLast(Values args) {
    return args.raw(0).lastIndexOf(args.raw(1), args.size(2, Integer.MAX_VALUE, Integer.MAX_VALUE));
  }

  private static @Nullable Long orNull(long index) {
    return index < 0 ? null : index;
  }

  private static void test(Definition function, BiPredicate<String, String> test) {
    function
        .takes(STRING, STRING)
        .returns(Type.BOOL, false, args -> test.test(args.raw(0), args.raw(1)));
  }

  private static void edit(Definition function, UnaryOperator<String> edit) {
    function.takes(STRING).returns(STRING, args -> Texts.fromRaw(edit.apply(args.raw(0))));
  }

  private static void defineEdits(Library library) {
    edit(library.function("String::AsciiToLower"), text -> shiftCase(text, 'A'));
    edit(library.function("String::AsciiToUpper"), text -> shiftCase(text, 'a'));
    edit(library.function("String::Strip"), String::strip);
    edit(library.function("String::Collapse"), text -> text.replaceAll("\\s+", " "));
    edit(
        library.function("String::ReverseBytes"),
        text -> new StringBuilder(text).reverse().toString());
    defineForBoth(library, "String::", STRING);
    defineForBoth(library, "Unicode::", UTF8);
    for (String side : List.of("Left", "Right")) {
      library
          .function("String::" + side + "Pad")
          .takes(STRING, Type.INT64)
          .option("Symbol", STRING)
          .returns(STRING, args -> pad(args, side.equals("Left")));
    }
  }

  private static byte[] pad(Values args, boolean left) {
    String symbol = args.has(2) ? args.raw(2) : " ";
    if (symbol.length() != 1) {
      throw new BadValueException(
          "A string is padded with one byte, not with " + Texts.quote(args.text(2)));
    }
    String padding =
        symbol.repeat(
            Math.max(0, Values.stringLength(Math.max(0, args.integer(1))) - args.bytes(0).length));
    return Texts.fromRaw(left ? padding + args.raw(0) : args.raw(0) + padding);
  }

  /** Changes the case of the 26 letters that start at {@code from}. */
  private static String shiftCase(String text, char from) {
    char[] letters = text.toCharArray();
    for (int i = 0; i < letters.length; i++) {
      if (letters[i] >= from && letters[i] < from + 26) {
        letters[i] = (char) (letters[i] ^ ('a' - 'A'));
      }
    }
    return new String(letters);
  }

  private static void replace(Definition function, Type type, Operands.Body body) {
    function
        .takes(type, type, type)
        .returns(type, args -> args.bytes(1).length == 0 ? args.get(0) : body.apply(args));
  }

  private static byte[] replaceAll(Values args) {
    return join(
        pieces(args.raw(0), args.raw(1), true, Long.MAX_VALUE).stream()
            .map(Texts::fromRaw)
            .toArray(),
        args.bytes(2));
  }

  private static byte[] replaceAt(Values args, int at) {
    String text = args.raw(0);
    return at < 0
        ? args.bytes(0)
        : Texts.fromRaw(
            text.substring(0, at) + args.raw(2) + text.substring(at + args.bytes(1).length));
  }

  private static void defineAscii(Library library) {
    Map.of(
            "", "ASCII", "Space", "Space", "Upper", "Upper", "Lower", "Lower", "Digit", "Digit",
            "Alpha", "Alpha", "Alnum", "Alnum", "Hex", "XDigit")
        .forEach(
            (name, kind) -> {
              Pattern all = Pattern.compile("\\p{" + kind + "}*+");
              library
                  .function("String::IsAscii" + name)
                  .takes(STRING)
                  .returns(Type.BOOL, args -> all.matcher(args.raw(0)).matches());
            });
    edit(
        library.function("String::AsciiToTitle"),
        text ->
            text.isEmpty()
                ? text
                : shiftCase(text.substring(0, 1), 'a') + shiftCase(text.substring(1), 'A'));
    test(
        library.function("String::AsciiEqualsIgnoreCase"),
        (text, other) -> shiftCase(text, 'A').equals(shiftCase(other, 'A')));
    library
        .function("String::ToByteList")
        .takes(STRING)
        .returns(Type.list(Type.of(Kind.UINT8)), args -> numbers(args.raw(0)));
    library
        .function("String::FromByteList")
        .takes(Type.list(Type.INT64))
        .returns(
            STRING,
            args ->
                Texts.fromRaw(
                    ofNumbers(args.list(0), number -> number >= 0 && number <= 0xFF, "byte")));
  }

  /** What {@code String::} does with bytes, and {@code Unicode::} with characters. */
  private static void defineForBoth(Library library, String module, Type type) {
    Charset charset = type.equals(UTF8) ? UTF_8 : ISO_8859_1;
    replace(library.function(module + "ReplaceAll"), type, StringFunctions::replaceAll);
    replace(
        library.function(module + "ReplaceFirst"),
        type,
        args -> replaceAt(args, args.raw(0).indexOf(args.raw(1))));
    replace(
        library.function(module + "ReplaceLast"),
        type,
        args -> replaceAt(args, args.raw(0).lastIndexOf(args.raw(1))));
    for (String which : List.of("All", "First", "Last")) {
      library
          .function(module + "Remove" + which)
          .takes(type, type)
          .returns(
              type,
              args ->
                  remove(
                          new String(args.bytes(0), charset),
                          new String(args.bytes(1), charset),
                          which)
                      .getBytes(charset));
    }
    library
        .function(module + "LevensteinDistance")
        .takes(type, type)
        .returns(
            Type.UINT64,
            args ->
                distance(new String(args.bytes(0), charset), new String(args.bytes(1), charset)));
  }

  /** Removes all, the first or the last of the text's characters that are among {@code symbols}. */
  private static String remove(String text, String symbols, String which) {
    int[] points = text.codePoints().toArray();
    int[] found =
        IntStream.range(0, points.length).filter(at -> symbols.indexOf(points[at]) >= 0).toArray();
    int from = which.equals("Last") ? Math.max(0, found.length - 1) : 0;
    int to = which.equals("First") ? Math.min(1, found.length) : found.length;
    Arrays.stream(found, from, to).forEach(at -> points[at] = -1);
    StringBuilder kept = new StringBuilder();
    Arrays.stream(points).filter(point -> point >= 0).forEach(kept::appendCodePoint);
    return kept.toString();
  }

  private static long distance(String one, String other) {
    if ((long) one.length() * other.length() > MAX_DISTANCE_STEPS) {
      throw new BadValueException(
          "The lengths of two texts whose distance is measured may have a product of at most "
              + MAX_DISTANCE_STEPS);
    }
    return LevenshteinDistance.getDefaultInstance().apply(one, other);
  }

  static Object[] numbers(String text) {
    Values.listLength(text.codePointCount(0, text.length()));
    return text.codePoints().asLongStream().boxed().toArray();
  }

  /** {@code what} names the numbers that {@code fits} allows. */
  static String ofNumbers(@Nullable Object[] numbers, LongPredicate fits, String what) {
    StringBuilder text = new StringBuilder();
    for (Object item : numbers) {
      if (!(item instanceof Long number) || !fits.test(number)) {
        throw new BadValueException(item + " is no " + what);
      }
      text.appendCodePoint(number.intValue());
    }
    return text.toString();
  }

  private static void split(Definition function, Type type) {
    function
        .takes(type, type)
        // The misspelling is YQL's own.
        .option("DelimeterString", Type.BOOL)
        .option("SkipEmpty", Type.BOOL)
        .option("Limit", Type.INT64)
        .returns(
            Type.list(type),
            new Object[0],
            args -> {
              Charset charset = type.equals(UTF8) ? UTF_8 : ISO_8859_1;
              long cuts = args.has(4) && args.integer(4) > 0 ? args.integer(4) : Long.MAX_VALUE;
              return pieces(
                      new String(args.bytes(0), charset),
                      new String(args.bytes(1), charset),
                      args.flag(2, true),
                      cuts)
                  .stream()
                  .filter(piece -> !piece.isEmpty() || !args.flag(3, false))
                  .map(piece -> piece.getBytes(charset))
                  .toArray();
            });
  }

  /** Cuts at the delimiter if it is {@code whole}, else at any of its characters. */
  static List<String> pieces(String text, String delimiter, boolean whole, long cuts) {
    List<String> pieces = new ArrayList<>();
    int start = 0;
    int at = 0;
    while (at < text.length() && pieces.size() < cuts && !delimiter.isEmpty()) {
      int point = text.codePointAt(at);
      if (whole ? text.startsWith(delimiter, at) : delimiter.indexOf(point) >= 0) {
        pieces.add(text.substring(start, at));
        at += whole ? delimiter.length() : Character.charCount(point);
        start = at;
      } else {
        at += Character.charCount(point);
      }
    }
    pieces.add(text.substring(start));
    return pieces;
  }
}
