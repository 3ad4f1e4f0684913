package dev.streamq.gateway.endpoint.access;

import static java.util.Objects.requireNonNullElse;

import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which HTTP requests a server takes.
 *
 * @param tokens null for a server that listens only on loopback, and lets in whoever reaches it
 * @param address the name under which the server announces itself
 */
public record Guard(@Nullable TokenFile tokens, String address) {
  public static final int UNAUTHORIZED = 401;
  public static final Refusal UNFIT_TOKENS =
      new Refusal(
          503,
          "The gateway cannot use its token file, and refuses all requests until that is mended. Its log names the line.");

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

  private static final String VERSION = "(?:/v[0-9]+)?";
  private static final String HANDLE = "/[0-9a-f-]{36}";

  /**
   * What a viewer may ask for, as a method and a path. The gateway's service then judges each
   * statement.
   */
  private static final Pattern FOR_VIEWERS =
      Pattern.compile(
          "GET (?:/|/metrics|/console(?:/api)?(?:/[\\w-]+(?:\\.\\w+)*)?|"
              + VERSION
              + "/(?:info|api_versions))|POST /console/api/(?:split|run|fetch|end)"
              + "|[A-Z]+ "
              + VERSION
              + "/sessions(?:"
              + HANDLE
              + "(?:/heartbeat|/statements|/operations"
              + HANDLE
              + "/(?:status|cancel|close|result/[0-9]+))?)?");

  /** What becomes of a request. */
  public sealed interface Decision {}

  /** The request is served. */
  public record Admission(Caller caller) implements Decision {}

  /** An HTTP status, and what to tell the client. */
  public record Refusal(int status, String message) implements Decision {}

  public static Refusal tooLarge(long limit) {
    return new Refusal(
        TOO_LARGE, "A request may have at most " + (limit >> 20) + " MiB. Send less at a time.");
  }

  /** Judges the host by its spelling alone, since a name can be made to resolve to any address. */
  public static boolean isLoopback(String host) {
    return LOOPBACK.matcher(host).matches();
  }

  /** {@code headers} gives a header's value by its name, or null. */
  public Decision check(String method, String uri, Function<String, @Nullable String> headers) {
    String host = requireNonNullElse(headers.apply("Host"), address);
    String path = uri.replaceFirst("\\?.*", "");
    boolean followsLink =
        method.equals("GET")
            && ENTRANCES.contains(path)
            && requireNonNullElse(headers.apply("Sec-Fetch-Dest"), "document").equals("document")
            && headers.apply("Origin") == null;
    if (isFromAnotherSite(host, headers) && !followsLink) {
      return new Refusal(FORBIDDEN, "Requests from the pages of other sites are refused.");
    }
    if (tokens != null) {
      return tokens
          .callerOf(headers.apply("Authorization"))
          .<Decision>map(
              caller ->
                  !caller.isViewer() || FOR_VIEWERS.matcher(method + " " + path).matches()
                      ? new Admission(caller)
                      : new Refusal(FORBIDDEN, caller.refusal()))
          .orElse(
              new Refusal(
                  UNAUTHORIZED,
                  "This server needs its token, as a bearer token or as the password."));
    }
    // A site that makes its own name resolve to this machine (DNS rebinding) passes the origin
    // check. Only the Host header reveals it.
    String name = host.replaceFirst(":[0-9]*$", "");
    return isLoopback(name) || name.equalsIgnoreCase(address)
        ? new Admission(Caller.LOCAL)
        : new Refusal(
            FORBIDDEN, "Without a token this server answers only to localhost and 127.0.0.1.");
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
