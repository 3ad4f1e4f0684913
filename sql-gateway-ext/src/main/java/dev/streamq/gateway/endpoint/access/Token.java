package dev.streamq.gateway.endpoint.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.streamq.error.StreamQException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The secret that a client must show. */
public final class Token {
  private static final int MAX_BYTES = 4096;
  private static final Pattern FORM = Pattern.compile("[!-~]{16," + MAX_BYTES + "}");

  private final String text;

  private Token(String text) {
    this.text = text;
  }

  /** A client's file, which holds its token alone. */
  public static Token read(Path file) {
    if (!TokenFile.isBare(file)) {
      throw StreamQException.invalid(
          "The file "
              + file
              + " must hold just one token. If it is the gateway's own, copy your token from it into another file.");
    }
    return of(TokenFile.textOf(file), "The file " + file);
  }

  /** {@code origin} says in errors where the text is from. */
  public static Token of(String text, String origin) {
    String bare = text.replace("\uFEFF", "").strip();
    if (!FORM.matcher(bare).matches()) {
      throw StreamQException.invalid(
          origin
              + " must hold just one token, of 16 to "
              + MAX_BYTES
              + " ASCII characters without spaces. Make one with: openssl rand -hex 32");
    }
    return new Token(bare);
  }

  /** The value of the header {@code Authorization}. */
  public String header() {
    return "Bearer " + text;
  }

  /**
   * Whether the header carries the token, either as a bearer token or as the password of any user.
   * Browsers can only prompt for a password.
   */
  boolean isIn(@Nullable String authorization) {
    String[] parts = requireNonNullElse(authorization, "").strip().split("\\s+", 2);
    if (parts.length < 2) {
      return false;
    }
    String given = credentialIn(parts[0], parts[1]);
    return MessageDigest.isEqual(given.getBytes(UTF_8), text.getBytes(UTF_8));
  }

  private static String credentialIn(String scheme, String value) {
    if (scheme.equalsIgnoreCase("Basic")) {
      return passwordIn(value);
    }
    return scheme.equalsIgnoreCase("Bearer") ? value : "";
  }

  private static String passwordIn(String credentials) {
    try {
      String pair = new String(Base64.getDecoder().decode(credentials), UTF_8);
      return pair.substring(pair.indexOf(':') + 1);
    } catch (IllegalArgumentException e) {
      return "";
    }
  }
}
