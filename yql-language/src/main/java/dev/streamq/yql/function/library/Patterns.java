package dev.streamq.yql.function.library;

import static java.util.Objects.requireNonNullElse;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.Evaluators;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Operands;
import dev.streamq.yql.function.Values;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** LIKE, REGEXP and the functions of {@code Re2::}. Bytes that are not UTF-8 match as U+FFFD. */
public final class Patterns {
  /** What a function computes from a matcher over its text. */
  @FunctionalInterface
  private interface Use {
    @Nullable Object apply(Matcher matcher, Values args);
  }

  private Patterns() {}

  public static void define(Library library) {
    like(library.function("LIKE"), "(?s)");
    like(library.function("ILIKE"), "(?si)");
    regex(library.function("REGEXP"), 1, Type.BOOL, (matcher, args) -> matcher.find());
    regex(library.function("MATCH"), 1, Type.BOOL, (matcher, args) -> matcher.matches());
    regex(
        library.function("Re2::Grep", "Pire::Grep", "Hyperscan::Grep").curried(),
        0,
        Type.BOOL,
        (matcher, args) -> matcher.find());
    regex(
        library.function("Re2::Match", "Pire::Match", "Hyperscan::Match").curried(),
        0,
        Type.BOOL,
        (matcher, args) -> matcher.matches());
    regex(
        library.function("Re2::Count").curried(),
        0,
        Type.UINT32,
        (matcher, args) -> (long) all(matcher, 0).length);
    regex(
        library.function("Re2::FindAndConsume").curried(),
        0,
        Type.list(Type.STRING),
        (matcher, args) -> all(matcher, Math.min(1, matcher.groupCount())));
    library
        .function("Re2::Replace")
        .curried()
        .checks(
            site -> site.call(Type.STRING, strings(site.expect(3, 3), 0, UnaryOperator.identity())))
        .binds(operands -> bind(operands, 0, UnaryOperator.identity(), Patterns::replace));
    library
        .function("Re2::Capture")
        .curried()
        .checks(Patterns::checkCapture)
        .binds(
            operands ->
                Definition.orElse(
                    bind(operands, 0, UnaryOperator.identity(), Patterns::capture),
                    new Object[operands.result().items().size()]));
  }

  /** {@code pattern} is its index among the first two arguments; the text is the other. */
  private static void regex(Definition function, int pattern, Type result, Use use) {
    // As in YQL, NULL is a text that nothing matches.
    Object ifNull =
        switch (result.kind()) {
          case BOOL -> false;
          case LIST -> new Object[0];
          case NULL,
              UINT8,
              INT8,
              UINT16,
              INT16,
              UINT32,
              INT32,
              UINT64,
              INT64,
              FLOAT,
              DOUBLE,
              STRING,
              UTF8,
              JSON,
              YSON,
              UUID,
              DATE,
              DATETIME,
              TIMESTAMP,
              INTERVAL,
              DATE32,
              DATETIME64,
              TIMESTAMP64,
              INTERVAL64,
              TZDATE,
              TZDATETIME,
              TZTIMESTAMP,
              DECIMAL,
              DICT,
              STRUCT,
              TUPLE ->
              0L;
        };
    function
        .checks(
            site ->
                site.call(result, strings(site.expect(2, 2), pattern, UnaryOperator.identity())))
        .binds(
            operands ->
                Definition.orElse(bind(operands, pattern, UnaryOperator.identity(), use), ifNull));
  }

  private static List<Expression> strings(
      CallSite site, int pattern, UnaryOperator<String> translation) {
    if (site.kind(pattern) != Kind.NULL && Evaluators.isConstant(site.value(pattern))) {
      site.checked(
          pattern, () -> new Regexes(translation).of((byte[]) site.constant(pattern, Type.STRING)));
    }
    return IntStream.range(0, site.count()).mapToObj(i -> site.as(i, Type.STRING)).toList();
  }

  private static Evaluator bind(
      Operands operands, int pattern, UnaryOperator<String> translation, Use use) {
    Regexes regexes = new Regexes(translation);
    return operands.strict(
        args -> use.apply(regexes.of(args.bytes(pattern)).matcher(args.text(1 - pattern)), args));
  }

  private static void like(Definition function, String flags) {
    function
        .checks(
            site -> {
              String escape = site.expect(2, 3).count() == 3 ? site.constantText(2) : "";
              if (site.count() == 3 && escape.length() != 1) {
                throw site.refuse(2, "ESCAPE takes one character.");
              }
              return site.call(
                  Type.BOOL, strings(site, 1, pattern -> Like.toRegex(flags, pattern, escape)));
            })
        .binds(
            operands -> {
              String escape =
                  operands.count() == 3 ? Texts.string((byte[]) operands.constant(2)) : "";
              return bind(
                  operands,
                  1,
                  pattern -> Like.toRegex(flags, pattern, escape),
                  (matcher, args) -> matcher.matches());
            });
  }

  private static Object[] all(Matcher matcher, int group) {
    List<@Nullable Object> found = new ArrayList<>();
    while (matcher.find()) {
      found.add(group(matcher, group));
    }
    return found.toArray();
  }

  private static byte @Nullable [] group(Matcher matcher, int group) {
    String text = matcher.group(group);
    return text == null ? null : Texts.bytes(text);
  }

  /** In the replacement, a backslash and a digit stand for a group. */
  private static byte[] replace(Matcher matcher, Values args) {
    String text = args.text(1);
    String replacement = args.text(2);
    StringBuilder result = new StringBuilder();
    int copied = 0;
    while (matcher.find()) {
      result.append(text, copied, matcher.start());
      copied = matcher.end();
      for (int at = 0; at < replacement.length(); at++) {
        boolean escape = replacement.charAt(at) == '\\' && at + 1 < replacement.length();
        char next = replacement.charAt(escape ? ++at : at);
        int group = escape ? Character.digit(next, 10) : -1;
        if (group > matcher.groupCount()) {
          throw new BadValueException(
              "The replacement names group " + group + ", which the pattern lacks");
        }
        result.append(
            group < 0 ? String.valueOf(next) : requireNonNullElse(matcher.group(group), ""));
        Values.stringLength(result.length());
      }
    }
    return Texts.bytes(result.append(text, copied, text.length()).toString());
  }

  /**
   * The members are {@code _0} for the whole match, and each group by its name or as {@code _1},
   * ....
   */
  private static Expression checkCapture(CallSite site) {
    List<Expression> arguments = strings(site.expect(2, 2), 0, UnaryOperator.identity());
    Pattern pattern =
        new Regexes(UnaryOperator.identity()).of((byte[]) site.constant(0, Type.STRING));
    Map<Integer, String> named = new HashMap<>();
    pattern.namedGroups().forEach((name, group) -> named.put(group, name));
    List<String> names = new ArrayList<>();
    int unnamed = 0;
    for (int group = 0; group <= pattern.groupCount(); group++) {
      names.add(named.containsKey(group) ? named.get(group) : "_" + unnamed++);
    }
    return site.call(Type.struct(names, Collections.nCopies(names.size(), Type.STRING)), arguments);
  }

  private static Object[] capture(Matcher matcher, Values args) {
    boolean found = matcher.find();
    return IntStream.rangeClosed(0, matcher.groupCount())
        .mapToObj(i -> found ? group(matcher, i) : null)
        .toArray();
  }
}
