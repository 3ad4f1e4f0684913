package dev.streamq.error;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** Guesses what a misspelt name was meant to be. */
public final class Suggestions {
  private Suggestions() {}

  /** A sentence with a space before it, or nothing if no candidate is close. */
  public static String among(String name, Collection<String> candidates) {
    String wanted = name.toLowerCase(Locale.ROOT);
    ToIntFunction<String> distance =
        candidate -> distance(wanted, candidate.toLowerCase(Locale.ROOT));
    return candidates.stream()
        .filter(candidate -> Math.abs(candidate.length() - name.length()) <= 2)
        .min(Comparator.comparingInt(distance))
        .filter(best -> distance.applyAsInt(best) <= Math.min(2, name.length() / 3))
        .map(best -> " Did you mean " + best + "?")
        .orElse("");
  }

  /** The fewest insertions, deletions and replacements that turn one into the other. */
  private static int distance(String from, String to) {
    int[] costs = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 1; i <= from.length(); i++) {
      int diagonal = costs[0];
      costs[0] = i;
      for (int j = 1; j <= to.length(); j++) {
        int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        diagonal = costs[j];
        costs[j] = Math.min(replaced, 1 + Math.min(costs[j], costs[j - 1]));
      }
    }
    return costs[to.length()];
  }
}
