package dev.streamq.yql.function.library;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.Evaluators;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Operands;
import dev.streamq.yql.function.Values;
import dev.streamq.yql.function.operator.Containers;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * LIKE, REGEXP and the functions of {@code Re2::}. As in YDB, a regular expression that is all
 * ASCII matches bytes. Any other, and LIKE, matches characters, and takes bytes that are not UTF-8
 * for U+FFFD.
 */
public final class Patterns {
  /** A matcher over a call's text, which was decoded with {@code charset}. */
  private record Search(Matcher matcher, String text, Charset charset) {
    byte @Nullable [] group(int group) {
      String found = matcher.group(group);
      return found == null ? null : found.getBytes(charset);
    }
  }

  /** What a function computes from its search. */
  @FunctionalInterface
  private interface Use {
    @Nullable Object apply(Search search, Values args);
  }

  private Patterns() {}

  public static void define(Library library) {
    like(library.function("LIKE"), "(?s)");
    like(library.function("ILIKE"), "(?si)");
    Use finds = (search, args) -> search.matcher().find();
    Use matches = (search, args) -> search.matcher().matches();
    operator(library.function("REGEXP"), finds);
    operator(library.function("MATCH"), matches);
    regex(library.function("Re2::Grep", "Pire::Grep", "Hyperscan::Grep"), Type.BOOL, false, finds);
    regex(
        library.function("Re2::Match", "Pire::Match", "Hyperscan::Match"),
        Type.BOOL,
        false,
        matches);
    regex(
        library.function("Re2::Count"),
        Type.UINT32,
        0L,
        (search, args) -> (long) all(search, 0).length);
    regex(
        library.function("Re2::FindAndConsume"),
        Type.list(Type.STRING),
        new Object[0],
        (search, args) -> all(search, Math.min(1, search.matcher().groupCount())));
    for (String engine : List.of("Pire::Multi", "Hyperscan::Multi")) {
      library.function(engine + "Grep").curried().expands(site -> eachLine(site, "Re2::Grep"));
      library.function(engine + "Match").curried().expands(site -> eachLine(site, "Re2::Match"));
    }
    library
        .function("Re2::Replace")
        .curried()
        .checks(site -> site.call(Type.STRING, arguments(site, 3)))
        .binds(operands -> bind(operands, 0, RegexOptions.of(operands, 3), Patterns::replace));
    library
        .function("Re2::Capture")
        .curried()
        .checks(Patterns::checkCapture)
        .binds(
            operands ->
                Definition.orElse(
                    bind(operands, 0, RegexOptions.of(operands, 2), Patterns::capture),
                    new Object[operands.result().items().size()]));
    library
        .function("Re2::Escape")
        .takes(Type.STRING)
        .returns(
            Type.STRING,
            args ->
                Texts.fromRaw(
                    args.raw(0)
                        .replaceAll("[\\p{ASCII}&&[^\\w\\x00]]", "\\\\$0")
                        .replace("\0", "\\x00")));
    library
        .function("Re2::IsValidRegexp")
        .takes(Type.STRING)
        .returns(Type.BOOL, false, args -> isValid(args.bytes(0)));
    RegexOptions.define(library);
  }

  /** A Tuple with the function's result for each line of the pattern. */
  private static Expression eachLine(CallSite site, String function) {
    return Containers.tuple(
        site.expect(2, 2)
            .constantText(0)
            .lines()
            .filter(line -> !line.isEmpty())
            .map(Texts::bytes)
            .<Expression>map(
                pattern -> {
                  site.checked(0, () -> RegexOptions.NONE.regexes().of(pattern));
                  return new Expression.Call(
                      function,
                      List.of(
                          Expression.Constant.of(Type.STRING, pattern), site.as(1, Type.STRING)),
                      Type.BOOL);
                })
            .toList());
  }

  private static void operator(Definition function, Use use) {
    function
        .checks(
            site ->
                site.call(
                    Type.BOOL,
                    strings(site.expect(2, 2), 1, new Regexes(UnaryOperator.identity()))))
        .binds(operands -> Definition.orElse(bind(operands, 1, RegexOptions.NONE, use), false));
  }

  /** As in YQL, NULL is a text that nothing matches, which gives {@code ifNull}. */
  private static void regex(Definition function, Type result, Object ifNull, Use use) {
    function
        .curried()
        .checks(site -> site.call(result, arguments(site, 2)))
        .binds(
            operands ->
                Definition.orElse(bind(operands, 0, RegexOptions.of(operands, 2), use), ifNull));
  }

  /**
   * The pattern and the other strings, {@code count} in all. Any options follow the pattern in a
   * call, and come last in a plan.
   */
  private static List<Expression> arguments(CallSite site, int count) {
    RegexOptions options = RegexOptions.of(site);
    int extra = options.equals(RegexOptions.NONE) ? 0 : 1;
    requireValid(site.expect(count + extra, count + extra), 0, options.regexes());
    List<Expression> arguments =
        IntStream.range(0, site.count())
            .filter(i -> i != 1 || extra == 0)
            .mapToObj(i -> site.as(i, Type.STRING))
            .collect(toCollection(ArrayList::new));
    if (extra > 0) {
      arguments.add(options.stored());
    }
    return arguments;
  }

  private static List<Expression> strings(CallSite site, int pattern, Regexes regexes) {
    requireValid(site, pattern, regexes);
    return IntStream.range(0, site.count()).mapToObj(i -> site.as(i, Type.STRING)).toList();
  }

  private static void requireValid(CallSite site, int pattern, Regexes regexes) {
    if (site.kind(pattern) != Kind.NULL && Evaluators.isConstant(site.value(pattern))) {
      site.checked(pattern, () -> regexes.of((byte[]) site.constant(pattern, Type.STRING)));
    }
  }

  private static boolean isValid(byte[] pattern) {
    try {
      new Regexes(UnaryOperator.identity()).of(pattern);
      return true;
    } catch (BadValueException e) {
      return false;
    }
  }

  /** {@code pattern} is its index among the first two arguments; the text is the other. */
  private static Evaluator bind(Operands operands, int pattern, RegexOptions options, Use use) {
    Regexes regexes = options.regexes();
    return operands.strict(
        args -> {
          Charset charset = options.charsetFor(args.bytes(pattern));
          String text = new String(args.bytes(1 - pattern), charset);
          return use.apply(
              new Search(regexes.of(args.bytes(pattern), charset).matcher(text), text, charset),
              args);
        });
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
                  Type.BOOL,
                  strings(site, 1, new Regexes(pattern -> Like.toRegex(flags, pattern, escape))));
            })
        .binds(
            operands -> {
              String escape =
                  operands.count() == 3 ? Texts.string((byte[]) operands.constant(2)) : "";
              Regexes regexes = new Regexes(pattern -> Like.toRegex(flags, pattern, escape));
              return operands.strict(
                  args -> regexes.of(args.bytes(1)).matcher(args.text(0)).matches());
            });
  }

  private static Object[] all(Search search, int group) {
    List<@Nullable Object> found = new ArrayList<>();
    while (search.matcher().find()) {
      found.add(search.group(group));
    }
    return found.toArray();
  }

  /** In the replacement, a backslash and a digit stand for a group. */
  private static byte[] replace(Search search, Values args) {
    Matcher matcher = search.matcher();
    String text = search.text();
    String replacement = new String(args.bytes(2), search.charset());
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
    return result.append(text, copied, text.length()).toString().getBytes(search.charset());
  }

  /**
   * The members are {@code _0} for the whole match, and each group by its name or as {@code _1},
   * ....
   */
  private static Expression checkCapture(CallSite site) {
    List<Expression> arguments = arguments(site, 2);
    Pattern pattern = RegexOptions.of(site).regexes().of((byte[]) site.constant(0, Type.STRING));
    Map<Integer, String> named = new HashMap<>();
    pattern.namedGroups().forEach((name, group) -> named.put(group, name));
    List<String> names = new ArrayList<>();
    int unnamed = 0;
    for (int group = 0; group <= pattern.groupCount(); group++) {
      names.add(named.containsKey(group) ? named.get(group) : "_" + unnamed++);
    }
    return site.call(Type.struct(names, Collections.nCopies(names.size(), Type.STRING)), arguments);
  }

  /** As in YQL, a group that matches nothing is NULL. */
  private static Object[] capture(Search search, Values args) {
    boolean found = search.matcher().find();
    return IntStream.rangeClosed(0, search.matcher().groupCount())
        .mapToObj(
            i ->
                found && search.matcher().end(i) > search.matcher().start(i)
                    ? search.group(i)
                    : null)
        .toArray();
  }
}
