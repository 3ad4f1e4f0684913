package dev.streamq.yql.function.library;

import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Values;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Type;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The functions that pick a list's items by chance. As with {@code Random}, the same call for the
 * same row picks the same.
 */
public final class ListSamples {
  private ListSamples() {}

  public static void define(Library library) {
    sample(
        library.function("ListShuffle"),
        null,
        (args, random) -> shuffled(args.list(0), random).toArray());
    sample(
        library.function("ListSample"),
        Type.DOUBLE,
        (args, random) ->
            Arrays.stream(args.list(0))
                .filter(item -> !args.has(2) || random.nextDouble() < args.real(2))
                .toArray());
    sample(
        library.function("ListSampleN"),
        Type.INT64,
        (args, random) -> {
          int all = args.list(0).length;
          return args.size(2, all, all) == all
              ? args.list(0)
              : shuffled(args.list(0), random).subList(0, args.size(2, all, all)).toArray();
        });
  }

  /** A plan holds the list, a random number, and the setting if the function has one. */
  private static void sample(
      Definition function, @Nullable Type setting, BiFunction<Values, Random, Object[]> pick) {
    int required = setting == null ? 1 : 2;
    function
        .checks(
            site -> {
              Expression seed =
                  new Expression.Call(
                      "RandomNumber", site.expect(required, required + 1).values(), Type.UINT64);
              return site.call(
                  site.list(0).type(),
                  setting == null
                      ? List.of(site.list(0), seed)
                      : List.of(site.list(0), seed, site.as(1, setting)));
            })
        .binds(
            operands ->
                operands.strictIn(2, args -> pick.apply(args, new Random(args.integer(1)))));
  }

  private static List<Object> shuffled(Object[] items, Random random) {
    List<Object> copy = Arrays.asList(items.clone());
    Collections.shuffle(copy, random);
    return copy;
  }
}
