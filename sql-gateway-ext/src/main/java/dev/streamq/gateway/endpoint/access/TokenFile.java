package dev.streamq.gateway.endpoint.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamq.error.StreamQException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A gateway's tokens: either one alone, which is an admin's, or lines with a name, a role and a
 * token.
 */
public final class TokenFile {
  private static final int MAX_BYTES = 1 << 20;
  private static final Pattern NAME = Pattern.compile("[\\w.@-]{1,64}");

  /**
   * After other words a comment needs a space behind its sign, since a token may begin with that
   * too.
   */
  private static final Pattern COMMENT = Pattern.compile("^\\s*#.*|\\s#(?:\\s.*)?$");

  private record Entry(Caller caller, Token token) {}

  private final List<Entry> entries;

  private TokenFile(List<Entry> entries) {
    this.entries = entries;
  }

  /** Its errors quote nothing of the file, since any word of it may be a token. */
  public static TokenFile read(Path file) {
    String text = textOf(file);
    if (isBare(text)) {
      return new TokenFile(
          List.of(
              new Entry(
                  new Caller("admin", Caller.Role.ADMIN), Token.of(text, "The file " + file))));
    }
    List<String> lines =
        text.lines().map(line -> COMMENT.matcher(line).replaceFirst("").strip()).toList();
    List<Entry> entries = new ArrayList<>();
    for (int i = 0; i < lines.size(); i++) {
      if (!lines.get(i).isEmpty()) {
        String place = "Line " + (i + 1) + " of " + file;
        Entry entry = entryOf(lines.get(i), place);
        if (entries.stream().anyMatch(earlier -> earlier.token().isIn(entry.token().header()))) {
          throw StreamQException.invalid(
              place + " repeats an earlier token. Give each line its own.");
        }
        entries.add(entry);
      }
    }
    if (entries.isEmpty()) {
      throw StreamQException.invalid(
          "The file " + file + " has only comments. Add a line with a name, a role and a token.");
    }
    return new TokenFile(entries);
  }

  private static Entry entryOf(String line, String place) {
    String[] words = line.split("\\s+", -1);
    if (words.length != 3
        || !NAME.matcher(words[0]).matches()
        || !words[1].matches("(?i)admin|viewer")) {
      throw StreamQException.invalid(
          place
              + " must have a name of up to 64 letters, digits and _.@-, then the role admin or viewer, and then a token.");
    }
    if (words[2].matches("([\"']).*\\1")) {
      throw StreamQException.invalid(place + " has its token in quotes. Remove them.");
    }
    return new Entry(
        new Caller(words[0], Caller.Role.valueOf(words[1].toUpperCase(Locale.ROOT))),
        Token.of(words[2], place));
  }

  /** Without a byte order mark. */
  static String textOf(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw StreamQException.invalid(
            "The token file " + file + " is larger than the limit of 1 MiB.");
      }
      return new String(bytes, UTF_8).replace("\uFEFF", "");
    } catch (IOException e) {
      throw new StreamQException(
          StreamQException.Code.UNAVAILABLE,
          "Cannot read the token file "
              + file
              + ". Check that it is there, and that you may read it.",
          e);
    }
  }

  /** Whether it is one token alone, so that a client can use the same file. */
  public static boolean isBare(Path file) {
    return isBare(textOf(file));
  }

  private static boolean isBare(String text) {
    return text.strip().matches("\\S*");
  }

  Optional<Caller> callerOf(@Nullable String authorization) {
    return entries.stream()
        .filter(entry -> entry.token().isIn(authorization))
        .map(Entry::caller)
        .findFirst();
  }
}
