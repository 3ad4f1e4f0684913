package dev.streamq.it.crash;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.streamq.it.harness.Hopping;
import dev.streamq.it.harness.Queries;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Compares what a run read with what it wrote. Each method returns its findings, of which a correct
 * run has none.
 */
final class Checker {
  /** A message that the broker has acknowledged. */
  record Message(int partition, long offset, String value) {}

  /** Offsets that a query's events name, the last included. */
  record Range(int partition, long first, long last) {
    boolean holds(Message message) {
      return partition == message.partition()
          && first <= message.offset()
          && message.offset() <= last;
    }
  }

  private Checker() {}

  /**
   * Every message must be in just one place: the output, the dead letters or a range that was lost.
   */
  static List<String> unaccounted(
      List<Message> input, List<String> output, List<String> deadLetters, List<Range> lost) {
    List<String> expected =
        input.stream()
            .filter(message -> lost.stream().noneMatch(range -> range.holds(message)))
            .map(Message::value)
            .toList();
    return exactlyOnce(expected, Stream.concat(output.stream(), deadLetters.stream()).toList());
  }

  /**
   * What a query must have written that went through these bodies. The input has rows in every
   * window, so each body's cut is the end of the last window that it wrote, and the last body has
   * none.
   */
  static List<String> reshaped(List<String> input, List<Hopping> bodies, List<String> output) {
    List<String> expected = new ArrayList<>();
    long cut = Long.MIN_VALUE;
    for (Hopping body : bodies) {
      long next =
          body.equals(bodies.get(bodies.size() - 1))
              ? Long.MAX_VALUE
              : output.stream()
                  .map(result -> result.split(","))
                  .filter(fields -> fields[0].equals(body.label()))
                  .mapToLong(fields -> Long.parseLong(fields[2]))
                  .reduce(cut, Math::max);
      expected.addAll(body.results(input, cut, next));
      cut = next;
    }
    return exactlyOnce(expected, output);
  }

  static List<String> lost(List<String> input, List<String> output) {
    return missingFrom(output, input, "lost ");
  }

  static List<String> invented(List<String> input, List<String> output) {
    return missingFrom(input, output, "invented ");
  }

  static List<String> repeated(List<String> output) {
    Set<String> seen = new HashSet<>();
    return output.stream()
        .filter(message -> !seen.add(message))
        .map(message -> "repeated " + message)
        .toList();
  }

  static List<String> atLeastOnce(List<String> input, List<String> output) {
    return Stream.concat(lost(input, output).stream(), invented(input, output).stream()).toList();
  }

  static List<String> exactlyOnce(List<String> input, List<String> output) {
    return Stream.concat(atLeastOnce(input, output).stream(), repeated(output).stream()).toList();
  }

  /**
   * What {@link Queries#COUNT} must write for messages {@code key,millis}, computed in one batch.
   */
  static List<String> windowCounts(List<String> input) {
    return counts(input, List.of(0));
  }

  /** The same for {@link Queries#HOP_COUNT}. */
  static List<String> hopCounts(List<String> input) {
    return counts(input, List.of(1, 2, 3));
  }

  /** A message counts in the windows that are known by so many seconds after its own. */
  private static List<String> counts(List<String> input, List<Integer> seconds) {
    return input.stream()
        .map(message -> message.split(","))
        .flatMap(
            fields ->
                seconds.stream()
                    .map(
                        later ->
                            fields[0] + "," + (Long.parseLong(fields[1]) / 1000 + later) * 1000))
        .collect(groupingBy(window -> window, counting()))
        .entrySet()
        .stream()
        .map(window -> window.getKey() + "," + window.getValue())
        .toList();
  }

  private static List<String> missingFrom(
      List<String> searched, List<String> wanted, String label) {
    Set<String> present = new HashSet<>(searched);
    return wanted.stream()
        .filter(message -> !present.contains(message))
        .map(message -> label + message)
        .toList();
  }
}
