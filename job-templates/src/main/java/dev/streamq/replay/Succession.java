package dev.streamq.replay;

import static java.util.stream.Collectors.joining;

import dev.streamq.window.Cut;
import dev.streamq.window.WindowMark;
import dev.streamq.window.WindowRole;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;

/** Pairs the windows of a new plan with those of a snapshot, and so finds the cut of each. */
final class Succession {
  /** From the surest sign that one window succeeds another to the weakest. */
  private static final List<BiPredicate<WindowRole, WindowRole>> SIGNS =
      List.of(
          (now, old) -> now.uid().equals(old.uid()),
          (now, old) ->
              sharesTarget(now, old) && now.depth() == old.depth() && now.length() == old.length(),
          (now, old) -> sharesTarget(now, old) && now.depth() == old.depth(),
          (now, old) -> now.depth() == old.depth(),
          (now, old) -> true);

  private final List<WindowMark> earlier;
  private final List<WindowMark> unclaimed;
  private final Map<String, WindowMark> predecessors = new HashMap<>();

  Succession(Collection<WindowRole> roles, List<WindowMark> earlier) {
    this.earlier = earlier;
    this.unclaimed = new ArrayList<>(earlier);
    for (BiPredicate<WindowRole, WindowRole> sign : SIGNS) {
      for (WindowRole role : roles) {
        unclaimed.stream()
            .filter(
                old ->
                    !predecessors.containsKey(role.uid())
                        && sharesTopic(role, old.role())
                        && sign.test(role, old.role()))
            .findFirst()
            .ifPresent(
                old -> {
                  predecessors.put(role.uid(), old);
                  unclaimed.remove(old);
                });
      }
    }
  }

  static String describeRemoved(List<WindowRole> removed) {
    return "nothing takes the place of its windows of "
        + removed.stream()
            .map(
                role ->
                    Duration.ofMillis(role.length()) + " over " + String.join(", ", role.topics()))
            .distinct()
            .collect(joining(", and of "))
        + ", so those that are open would never be written";
  }

  List<WindowRole> removed() {
    return unclaimed.stream().map(WindowMark::role).toList();
  }

  /** A window that is added begins where the earliest of those over the same topics stands. */
  Cut cutOf(WindowRole role) {
    WindowMark old = predecessors.get(role.uid());
    if (old != null) {
      return old.role().keys().equals(role.keys()) ? old.cut() : old.cut().flattened();
    }
    return earlier.stream()
        .filter(other -> sharesTopic(role, other.role()))
        .map(other -> other.cut().flattened())
        .min(Comparator.comparingLong(Cut::least))
        .orElse(Cut.NONE);
  }

  private static boolean sharesTopic(WindowRole now, WindowRole old) {
    return !Collections.disjoint(now.topics(), old.topics());
  }

  private static boolean sharesTarget(WindowRole now, WindowRole old) {
    return !Collections.disjoint(now.targets(), old.targets());
  }
}
