package dev.streamq.yql.ast;

import java.util.List;

/** The right-hand side of an option or pragma. */
public sealed interface Value {
  /** A string without its quotes, a number or a word: options do not tell them apart. */
  record Plain(String text) implements Value {}

  /** Such as {@code Interval("P1D")}. The argument is empty if there is none. */
  record Call(String function, String argument) implements Value {}

  /** A time and intervals. {@code subtracted} has an entry for each term after the first. */
  record Sum(List<Value> terms, List<Boolean> subtracted) implements Value {}

  /** Such as {@code (TIME_AGO = "PT1H")}. */
  record Nested(Option option) implements Value {}
}
