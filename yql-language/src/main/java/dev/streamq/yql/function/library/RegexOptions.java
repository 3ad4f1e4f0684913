package dev.streamq.yql.function.library;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.re2j.Pattern;
import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Operands;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import java.nio.charset.Charset;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code Re2::Options} says.
 *
 * @param set the names of the options that are true; null if a call has no options
 */
record RegexOptions(@Nullable List<String> set) {
  static final RegexOptions NONE = new RegexOptions(null);

  private static final String UTF8 = "Utf8";
  private static final String CASE_SENSITIVE = "CaseSensitive";
  private static final List<String> NAMES =
      List.of(
          UTF8,
          "PosixSyntax",
          "LongestMatch",
          "LogErrors",
          "Literal",
          "NeverNl",
          "DotNl",
          "NeverCapture",
          CASE_SENSITIVE,
          "PerlClasses",
          "WordBoundary",
          "OneLine");
  private static final List<String> TRUE_BY_DEFAULT = List.of(UTF8, "LogErrors", CASE_SENSITIVE);
  private static final List<String> UNSUPPORTED = List.of("PosixSyntax", "NeverNl", "NeverCapture");
  private static final Type TYPE = Type.struct(NAMES, Collections.nCopies(NAMES.size(), Type.BOOL));

  static void define(Library library) {
    Definition function = library.function("Re2::Options");
    NAMES.forEach(name -> function.option(name, Type.BOOL));
    function
        .option("MaxMem", Type.INT64)
        .returns(
            TYPE,
            args ->
                IntStream.range(0, NAMES.size())
                    .mapToObj(i -> args.flag(i, TRUE_BY_DEFAULT.contains(NAMES.get(i))))
                    .toArray());
  }

  /** Those that follow the call's pattern. */
  static RegexOptions of(CallSite site) {
    if (site.count() < 2 || !site.typeOf(1).equals(TYPE)) {
      return NONE;
    }
    Object[] values = (Object[]) site.constant(1, TYPE);
    List<String> set =
        NAMES.stream().filter(name -> Boolean.TRUE.equals(values[NAMES.indexOf(name)])).toList();
    if (!Collections.disjoint(set, UNSUPPORTED)) {
      throw site.refuse(
          1,
          "The options "
              + String.join(", ", UNSUPPORTED)
              + " are not supported. Change the pattern instead.");
    }
    return new RegexOptions(set);
  }

  /** Those that a plan has at that index, if its call has so many arguments. */
  static RegexOptions of(Operands operands, int index) {
    return operands.count() > index
        ? new RegexOptions(List.of(Texts.string((byte[]) operands.constant(index)).split(",", -1)))
        : NONE;
  }

  Expression stored() {
    return Expression.Constant.of(Type.STRING, Texts.bytes(String.join(",", requireNonNull(set))));
  }

  Regexes regexes() {
    List<String> given = requireNonNullElse(set, TRUE_BY_DEFAULT);
    return new Regexes(
        given.contains("Literal") ? Pattern::quote : UnaryOperator.identity(),
        (given.contains(CASE_SENSITIVE) ? 0 : Pattern.CASE_INSENSITIVE)
            | (given.contains("DotNl") ? Pattern.DOTALL : 0)
            | (given.contains("LongestMatch") ? Pattern.LONGEST_MATCH : 0));
  }

  /** UTF-8 to match characters, or Latin-1 to match bytes. */
  Charset charsetFor(byte[] pattern) {
    return (set == null ? namesCharacters(pattern) && Texts.isUtf8(pattern) : set.contains(UTF8))
        ? UTF_8
        : ISO_8859_1;
  }

  /** Whether it has a character beyond ASCII, or an escape for such: a class or a code point. */
  private static boolean namesCharacters(byte[] pattern) {
    boolean escaped = false;
    for (int i = 0; i < pattern.length; i++) {
      byte next = pattern[i];
      boolean codePoint = next == 'x' && i + 1 < pattern.length && pattern[i + 1] == '{';
      if (next < 0 || (escaped && (next == 'p' || next == 'P' || codePoint))) {
        return true;
      }
      escaped = !escaped && next == '\\';
    }
    return false;
  }
}
