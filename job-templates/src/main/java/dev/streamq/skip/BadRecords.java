package dev.streamq.skip;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the bad record in a job's failure, of which other processes see only the text. */
public final class BadRecords {
  private static final Pattern FAILURE =
      Pattern.compile(
          "(?s)Cannot (?:decode|.*? for) (the message at offset [0-9]+ of topic '[^']+', partition [0-9]+|the window that ends at .*)");

  /** Stands for a refusal that came from Kafka itself, and so names no record. */
  public static final String TOO_LARGE = "A message is too large for its topic.";

  private BadRecords() {}

  /** Nothing marks the end of a window's key, so for a window this includes the reason. */
  public static Optional<String> namedIn(@Nullable String failure) {
    Matcher matcher = FAILURE.matcher(requireNonNullElse(failure, ""));
    return matcher.lookingAt() ? Optional.of(matcher.group(1)) : Optional.empty();
  }

  /** Whether a broker or database will never take what was to be written. */
  public static boolean isRefusedOutput(String failure) {
    return failure.startsWith("Cannot write ") && namedIn(failure).isPresent();
  }

  static boolean isAmong(String place, List<String> named) {
    return named.stream().anyMatch(name -> name.equals(place) || name.startsWith(place + ": "));
  }
}
