package dev.streamq.bench.speed;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The columns that bring a bid to 40: integers, strings, Doubles and Bools in turn. */
final class WideBids {
  private static final int MORE = 33;

  private WideBids() {}

  /** Each follows a comma. */
  static String members(Bid bid) {
    return each(
        i ->
            ",\""
                + name(i)
                + "\":"
                + switch (i % 4) {
                  case 0 -> bid.price() / (i + 1);
                  case 1 -> "\"v" + Long.toHexString(bid.bidder() * i) + '"';
                  case 2 -> BigDecimal.valueOf(bid.bidder() + i, 3);
                  default -> (bid.price() + i) % 3 == 0;
                });
  }

  /** {@code types} are a language's names for the four. */
  static String columns(String... types) {
    return each(i -> ", " + name(i) + " " + types[i % 4]);
  }

  private static String name(int column) {
    return "extra_" + column;
  }

  private static String each(IntFunction<String> column) {
    return IntStream.range(0, MORE).mapToObj(column).collect(joining());
  }
}
