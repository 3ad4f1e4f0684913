package dev.streamq.connector.format;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Says why a format, a function or a client has failed. */
public final class Reasons {
  private static final int MAX_CAUSES = 5;
  private static final int MAX_OUTER_LENGTH = 150;

  private Reasons() {}

  /**
   * The messages of the exception and its causes. Outer ones often quote a whole record, so they
   * are cut short.
   */
  public static String of(Throwable failure) {
    List<String> messages = new ArrayList<>();
    Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(MAX_CAUSES)
        .filter(
            cause ->
                cause.getCause() == null || !cause.getCause().toString().equals(cause.getMessage()))
        .map(Reasons::messageOf)
        .forEach(
            message -> {
              if (messages.stream().noneMatch(outer -> outer.contains(message))) {
                messages.replaceAll(Reasons::shortened);
                messages.add(message);
              }
            });
    return String.join(": ", messages);
  }

  private static String messageOf(Throwable cause) {
    String message = cause.getMessage();
    return message == null ? cause.getClass().getSimpleName() : message;
  }

  private static String shortened(String outer) {
    return outer.codePointCount(0, outer.length()) > MAX_OUTER_LENGTH + 1
        ? outer.substring(0, outer.offsetByCodePoints(0, MAX_OUTER_LENGTH)) + "…"
        : outer.replaceFirst("\\.$", "");
  }
}
