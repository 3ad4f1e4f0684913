package dev.streamq.gateway.endpoint.access;

import static java.util.Objects.requireNonNullElse;

import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which HTTP requests a server takes.
 *
 * @param token null for a server that listens only on loopback, and lets in whoever reaches it
 * @param address the name under which the server announces itself
 */
public record Guard(@Nullable Token token, String address) {
  public static final int UNAUTHORIZED = 401;

  private static final int FORBIDDEN = 403;
  private static final int TOO_LARGE = 413;
  private static final Pattern LOOPBACK =
      Pattern.compile(
          "(?i)localhost(?:\\.localdomain)?|127(?:\\.[0-9]{1,3}){3}|\\[(?:::1|0:0:0:0:0:0:0:1)]");

  /**
   * The only paths that other sites may link to. Links to other paths are refused, since Flink
   * cancels a job on a mere GET.
   */
  private static final Set<String> ENTRANCES = Set.of("/", "/index.html", "/console");

  /** An HTTP status, and what to tell the client. */
  public record Refusal(int status, String message) {}

  public static Refusal tooLarge(long limit) {
    return new Refusal(
        TOO_LARGE, "A request may have at most " + (limit >> 20) + " MiB. Send less at a time.");
  }

  /** Judges the host by its spelling alone, since a name can be made to resolve to any address. */
  public static boolean isLoopback(String host) {
    return LOOPBACK.matcher(host).matches();
  }

  /** {@code headers} gives a header's value by its name, or null. */
  public Optional<Refusal> check(
      String method, String uri, Function<String, @Nullable String> headers) {
    String host = requireNonNullElse(headers.apply("Host"), address);
    boolean followsLink =
        method.equals("GET")
            && ENTRANCES.contains(uri.replaceFirst("\\?.*", ""))
            && requireNonNullElse(headers.apply("Sec-Fetch-Dest"), "document").equals("document")
            && headers.apply("Origin") == null;
    if (isFromAnotherSite(host, headers) && !followsLink) {
      return Optional.of(
          new Refusal(FORBIDDEN, "Requests from the pages of other sites are refused."));
    }
    if (token != null) {
      return token.isIn(headers.apply("Authorization"))
          ? Optional.empty()
          : Optional.of(
              new Refusal(
                  UNAUTHORIZED,
                  "This server needs its token, as a bearer token or as the password."));
    }
    // A site that makes its own name resolve to this machine (DNS rebinding) passes the origin
    // check. Only the Host header reveals it.
    String name = host.replaceFirst(":[0-9]*$", "");
    return isLoopback(name) || name.equalsIgnoreCase(address)
        ? Optional.empty()
        : Optional.of(
            new Refusal(
                FORBIDDEN, "Without a token this server answers only to localhost and 127.0.0.1."));
  }

  /** Browsers set these headers themselves, and no page can. Other clients send none of them. */
  private static boolean isFromAnotherSite(
      String host, Function<String, @Nullable String> headers) {
    String site = headers.apply("Sec-Fetch-Site");
    if (site != null) {
      return !site.equals("same-origin") && !site.equals("none");
    }
    return Stream.of("Origin", "Referer")
        .map(headers)
        .filter(Objects::nonNull)
        .anyMatch(url -> !url.replaceFirst("^https?://([^/]*).*", "$1").equalsIgnoreCase(host));
  }
}
