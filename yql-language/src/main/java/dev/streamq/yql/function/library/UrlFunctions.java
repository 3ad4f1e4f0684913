package dev.streamq.yql.function.library;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Operands;
import dev.streamq.yql.function.Values;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import java.net.IDN;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The functions of {@code Url::}. Most of them only cut a text at its separators, as YDB's do, and
 * so take any text. Those that must understand a URL leave that to {@link URI}.
 */
public final class UrlFunctions {
  private static final Type STRING = Type.STRING;

  /**
   * The scheme with its ://, the host, the port with its colon, and all the rest. It matches every
   * text.
   */
  private static final Pattern PARTS =
      Pattern.compile("(?s)((?:[^!-/:-@\\[-`{|}]*+://)?)([^/:;?#]*+)([^/;?#]*+)(.*)");

  private static final Pattern ESCAPE = Pattern.compile("%(\\p{XDigit}{2})");
  private static final Pattern UNSAFE = Pattern.compile("[^!-~]|%(?!\\p{XDigit}{2})");
  private static final Map<String, Long> PORTS = Map.of("http://", 80L, "https://", 443L);
  private static final List<String> ZONES = List.of("com", "net", "org", "co", "gov", "edu");
  private static final List<String> PARSED =
      List.of("Frag", "Host", "ParseError", "Pass", "Path", "Port", "Query", "Scheme", "User");

  private record Parts(String scheme, String host, String port, String rest) {
    static Parts of(String url) {
      Matcher parts = PARTS.matcher(url);
      if (!parts.matches()) {
        throw new IllegalStateException(url);
      }
      return new Parts(parts.group(1), parts.group(2), parts.group(3), parts.group(4));
    }

    List<String> labels() {
      return StringFunctions.pieces(host, ".", true, Long.MAX_VALUE);
    }

    /** The host's last labels, or all that it has. */
    String domain(int level) {
      List<String> labels = labels();
      return String.join(".", labels.subList(Math.max(0, labels.size() - level), labels.size()));
    }
  }

  private UrlFunctions() {}

  public static void define(Library library) {
    defineParts(library);
    defineDomains(library);
    ofText(
        library, "CutScheme", url -> unlessEmpty(url.substring(Parts.of(url).scheme().length())));
    ofText(library, "CutWWW", url -> unlessEmpty(url.replaceFirst("^(?i)www\\.", "")));
    ofText(library, "CutWWW2", url -> unlessEmpty(url.replaceFirst("^(?i)w++[0-9]*+\\.", "")));
    ofText(library, "CutQueryStringAndFragment", UrlFunctions::beforeQuery);
    ofText(library, "Encode", url -> unlessEmpty(encode(url, UNSAFE)));
    ofText(library, "Decode", url -> unlessEmpty(decode(url)));
    ofText(library, "Normalize", UrlFunctions::normalize);
    ofText(
        library,
        "NormalizeWithDefaultHttpScheme",
        url ->
            requireNonNullElse(
                normalize(Parts.of(url).scheme().isEmpty() ? "http://" + url : url), url));
    library
        .function("Url::Parse")
        .takes(STRING)
        .returns(
            Type.struct(PARSED, Collections.nCopies(PARSED.size(), STRING)),
            args -> parse(args.raw(0)));
    punycode(library, "HostNameToPunycode", IDN::toASCII);
    punycode(library, "PunycodeToHostName", IDN::toUnicode);
  }

  private static void defineParts(Library library) {
    ofParts(library, "GetScheme", Parts::scheme);
    ofParts(library, "GetHost", url -> unlessEmpty(url.host()));
    ofParts(library, "GetHostPort", url -> unlessEmpty(url.host() + url.port()));
    ofParts(library, "GetSchemeHost", url -> unlessEmpty(url.scheme() + url.host()));
    ofParts(
        library, "GetSchemeHostPort", url -> unlessEmpty(url.scheme() + url.host() + url.port()));
    ofParts(library, "GetTail", url -> url.rest().startsWith("/") ? url.rest() : "/" + url.rest());
    ofParts(
        library,
        "GetPath",
        url ->
            url.rest().contains("/")
                ? beforeQuery(url.rest().substring(url.rest().indexOf('/')))
                : "/");
    ofText(
        library,
        "GetFragment",
        url -> url.contains("#") ? url.substring(url.indexOf('#') + 1) : null);
    library
        .function("Url::GetPort")
        .takes(STRING)
        .returns(Type.UINT64, args -> portOf(Parts.of(args.raw(0))));
    library
        .function("Url::GetCGIParam")
        .takes(STRING, STRING)
        .returns(STRING, args -> bytes(parameter(args.raw(0), args.raw(1))));
  }

  private static void defineDomains(Library library) {
    ofParts(library, "GetTLD", url -> url.domain(1));
    library
        .function("Url::GetDomainLevel")
        .takes(STRING)
        .returns(Type.UINT64, args -> (long) Parts.of(args.raw(0)).labels().size());
    library
        .function("Url::GetDomain")
        .takes(STRING, Type.INT64)
        .returns(
            STRING,
            args -> {
              Parts url = Parts.of(args.raw(0));
              int level = args.size(1, Integer.MAX_VALUE, 0);
              return level > url.labels().size() ? null : bytes(unlessEmpty(url.domain(level)));
            });
    library
        .function("Url::GetSignificantDomain")
        .takes(STRING)
        .option("Zones", Type.list(STRING))
        .returns(
            STRING,
            args -> {
              Parts url = Parts.of(args.raw(0));
              List<String> zones =
                  args.has(1)
                      ? Arrays.stream(args.list(1))
                          .filter(Objects::nonNull)
                          .map(zone -> Texts.raw((byte[]) zone))
                          .toList()
                      : ZONES;
              List<String> labels = url.labels();
              return bytes(
                  url.domain(
                      labels.size() > 2 && zones.contains(labels.get(labels.size() - 2)) ? 3 : 2));
            });
  }

  private static void ofText(
      Library library, String name, Function<String, @Nullable String> function) {
    library
        .function("Url::" + name)
        .takes(STRING)
        .returns(STRING, args -> bytes(function.apply(args.raw(0))));
  }

  private static void ofParts(
      Library library, String name, Function<Parts, @Nullable String> function) {
    ofText(library, name, url -> function.apply(Parts.of(url)));
  }

  private static void punycode(Library library, String name, UnaryOperator<String> convert) {
    Operands.Body body =
        args -> {
          try {
            return Texts.bytes(convert.apply(args.text(0)));
          } catch (IllegalArgumentException e) {
            return null;
          }
        };
    library.function("Url::" + name).takes(STRING).returns(STRING, body);
    library
        .function("Url::Force" + name)
        .takes(STRING)
        .returns(STRING, args -> requireNonNullElse(body.apply(args), args.get(0)));
  }

  private static @Nullable String unlessEmpty(String text) {
    return text.isEmpty() ? null : text;
  }

  private static byte @Nullable [] bytes(@Nullable String raw) {
    if (raw == null) {
      return null;
    }
    Values.stringLength(raw.length());
    return Texts.fromRaw(raw);
  }

  private static String beforeQuery(String url) {
    return url.split("[?#]", 2)[0];
  }

  private static @Nullable Long portOf(Parts url) {
    if (url.port().isEmpty() || url.port().endsWith("]")) {
      return PORTS.get(url.scheme().toLowerCase(Locale.ROOT));
    }
    String digits = url.port().substring(url.port().lastIndexOf(':') + 1);
    long port = digits.matches("[0-9]{1,5}") ? Long.parseLong(digits) : 0;
    return port == 0 || port > 0xFFFF ? null : port;
  }

  private static @Nullable String parameter(String url, String name) {
    String query = url.contains("?") ? url.substring(url.indexOf('?') + 1).split("#", 2)[0] : "";
    return StringFunctions.pieces(query, "&", true, Long.MAX_VALUE).stream()
        .filter(field -> field.startsWith(name + "="))
        .map(field -> field.substring(name.length() + 1))
        .findFirst()
        .orElse(null);
  }

  /** Escapes the bytes that {@code unsafe} finds. */
  static String encode(String raw, Pattern unsafe) {
    return unsafe
        .matcher(raw)
        .replaceAll(
            found ->
                "%" + HexFormat.of().withUpperCase().toHexDigits((byte) found.group().charAt(0)));
  }

  /** Unlike Java's decoder, it leaves a stray % as it is. */
  static String decode(String raw) {
    return ESCAPE
        .matcher(raw.replace('+', ' '))
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    Character.toString(HexFormat.fromHexDigits(found.group(1)))));
  }

  private static URI uriOf(String url) throws URISyntaxException {
    URI uri = new URI(encode(url, UNSAFE)).parseServerAuthority().normalize();
    if (uri.getScheme() == null || uri.getHost() == null) {
      throw new URISyntaxException(url, "It lacks a scheme or a host");
    }
    return uri;
  }

  private static @Nullable String normalize(String url) {
    try {
      URI uri = uriOf(url);
      String scheme = uri.getScheme().toLowerCase(Locale.ROOT) + "://";
      return scheme
          + (uri.getRawUserInfo() == null ? "" : uri.getRawUserInfo() + "@")
          + uri.getHost().toLowerCase(Locale.ROOT)
          + (uri.getPort() < 0 || PORTS.getOrDefault(scheme, -1L) == uri.getPort()
              ? ""
              : ":" + uri.getPort())
          + pathOf(uri)
          + (uri.getRawQuery() == null ? "" : "?" + uri.getRawQuery());
    } catch (URISyntaxException e) {
      return null;
    }
  }

  private static String pathOf(URI uri) {
    return uri.getRawPath().isEmpty() ? "/" : uri.getRawPath();
  }

  private static Object[] parse(String url) {
    Map<String, @Nullable String> parts = new HashMap<>();
    try {
      URI uri = uriOf(url);
      String[] login =
          uri.getRawUserInfo() == null ? new String[0] : uri.getRawUserInfo().split(":", 2);
      parts.put("Scheme", uri.getScheme().toLowerCase(Locale.ROOT));
      parts.put("User", login.length > 0 ? login[0] : null);
      parts.put("Pass", login.length > 1 ? login[1] : null);
      parts.put("Host", uri.getHost().toLowerCase(Locale.ROOT));
      parts.put("Port", uri.getPort() < 0 ? null : Integer.toString(uri.getPort()));
      parts.put("Path", pathOf(uri));
      parts.put("Query", uri.getRawQuery());
      parts.put("Frag", uri.getRawFragment());
    } catch (URISyntaxException e) {
      parts.put("ParseError", e.getReason());
    }
    return PARSED.stream().map(name -> bytes(parts.get(name))).toArray();
  }
}
