package dev.streamq.job.state.replay;

import static java.util.stream.Collectors.joining;

import dev.streamq.runtime.window.Cut;
import dev.streamq.runtime.window.WindowMark;
import dev.streamq.runtime.window.WindowRole;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;

/** Pairs the windows of a new plan with those of a snapshot, and so finds the cut of each. */
public final class WindowMatching {
  private record Pair(WindowRole now, WindowMark old) {
    boolean sharesTopic() {
      return !Collections.disjoint(now.topics(), old.role().topics());
    }

    boolean sharesTarget() {
      return !Collections.disjoint(now.targets(), old.role().targets());
    }

    Cut cut() {
      return old.role().keys().equals(now.keys()) ? old.cut() : old.cut().flattened();
    }
  }

  private static final Comparator<Pair> LIKELIEST_FIRST =
      Comparator.comparing((Pair pair) -> !pair.now().uid().equals(pair.old().role().uid()))
          .thenComparing(pair -> !kindOf(pair.now()).equals(kindOf(pair.old().role())))
          .thenComparing(pair -> pair.now().depth() != pair.old().role().depth())
          .thenComparing(pair -> !pair.sharesTarget())
          .thenComparing(pair -> !pair.sharesTopic())
          .thenComparingDouble(
              pair ->
                  Math.abs(Math.log((double) pair.now().length() / pair.old().role().length())));

  private final Map<String, Pair> matches = new HashMap<>();
  private final BiPredicate<WindowRole, WindowRole> chained;
  private final List<WindowMark> unclaimed;

  /**
   * An old window that is {@code chained} to one with a match is not removed, but becomes part of
   * that one.
   */
  WindowMatching(
      Collection<WindowRole> roles,
      List<WindowMark> earlier,
      BiPredicate<WindowRole, WindowRole> chained) {
    this.chained = chained;
    unclaimed = new ArrayList<>(earlier);
    List<Pair> pairs =
        roles.stream()
            .flatMap(role -> earlier.stream().map(old -> new Pair(role, old)))
            .filter(pair -> pair.sharesTopic() || pair.sharesTarget())
            .sorted(LIKELIEST_FIRST)
            .toList();
    for (Pair pair : pairs) {
      if (!matches.containsKey(pair.now().uid()) && unclaimed.remove(pair.old())) {
        matches.put(pair.now().uid(), pair);
      }
    }
    // A window that is added, or split off from another, takes the cut of the most similar old
    // window.
    pairs.forEach(pair -> matches.putIfAbsent(pair.now().uid(), pair));
  }

  private static String kindOf(WindowRole role) {
    return role.uid().substring(0, role.uid().indexOf(':'));
  }

  public static String describeRemoved(List<WindowRole> removed) {
    return "the query would no longer compute its windows of "
        + removed.stream()
            .map(
                role ->
                    Duration.ofMillis(role.length()) + " over " + String.join(", ", role.topics()))
            .distinct()
            .collect(joining(", and of "))
        + ", so the windows that are still open would never be written";
  }

  List<WindowRole> removed() {
    return unclaimed.stream()
        .map(WindowMark::role)
        .filter(
            old ->
                matches.values().stream().noneMatch(pair -> chained.test(old, pair.old().role())))
        .toList();
  }

  Optional<WindowRole> matchOf(WindowRole role) {
    return Optional.ofNullable(matches.get(role.uid())).map(pair -> pair.old().role());
  }

  Cut cutOf(WindowRole role) {
    Pair pair = matches.get(role.uid());
    return pair == null
        ? Cut.NONE
        : unclaimed.stream()
            .filter(old -> chained.test(old.role(), pair.old().role()))
            .map(WindowMark::cut)
            .reduce(pair.cut(), (one, other) -> other.least() < one.least() ? other : one);
  }
}
