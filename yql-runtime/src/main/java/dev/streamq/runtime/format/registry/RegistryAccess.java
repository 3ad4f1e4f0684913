package dev.streamq.runtime.format.registry;

import static java.util.Objects.requireNonNull;

import dev.streamq.error.StreamQException;
import dev.streamq.yql.compiler.TopicSchemas;
import dev.streamq.yql.value.Texts;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a schema registry. Never store it, since it may hold passwords.
 *
 * @param url one, or several with commas between, which are tried in turn
 * @param settings under the names of this class's constants
 */
public record RegistryAccess(String url, Map<String, String> settings) implements Serializable {
  /** {@code login:password}. */
  public static final String USER_INFO = "basic-auth.user-info";

  public static final String TOKEN = "bearer-auth.token";

  /** Certificates in PEM. */
  public static final String AUTHORITY = "ssl.truststore.certificates";

  public static final List<String> STORES =
      List.of(
          "ssl.truststore.location",
          "ssl.truststore.password",
          "ssl.keystore.location",
          "ssl.keystore.password");

  private static final Pattern ADDRESS =
      Pattern.compile("(?i)https?://[^\\s,/@?#]+(?:/[\\w./~%:-]*)?");

  public RegistryAccess {
    if (!Stream.of(url.split(",", -1))
        .allMatch(address -> ADDRESS.matcher(address.strip()).matches())) {
      throw StreamQException.invalid(
          "The address of a schema registry is a URL such as \"https://host:8081\", without a login or a password. Several have commas between them.");
    }
    settings = Map.copyOf(settings);
  }

  public static RegistryAccess required(@Nullable RegistryAccess registry) {
    if (registry == null) {
      throw StreamQException.invalid(
          "Cannot use the topic's format: " + TopicSchemas.missing().getMessage() + ".");
    }
    return registry;
  }

  List<String> addresses() {
    return Stream.of(url.split(",", -1))
        .map(address -> address.strip().replaceFirst("/+$", ""))
        .toList();
  }

  Optional<String> authorization() {
    return Optional.ofNullable(settings.get(USER_INFO))
        .map(user -> "Basic " + Base64.getEncoder().encodeToString(Texts.bytes(user)))
        .or(
            () ->
                Optional.ofNullable(settings.get(TOKEN))
                    .map(token -> "Bearer " + token.replaceAll("\\s", "")));
  }

  SSLSocketFactory sockets() throws IOException {
    try {
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(settings.containsKey(AUTHORITY) ? authorities() : store("truststore"));
      KeyManagerFactory keys =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(store("keystore"), password("keystore"));
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
      return context.getSocketFactory();
    } catch (GeneralSecurityException e) {
      throw new IOException("its certificates or keys cannot be read: " + e.getMessage(), e);
    }
  }

  private KeyStore authorities() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    for (Certificate authority :
        CertificateFactory.getInstance("X.509")
            .generateCertificates(
                new ByteArrayInputStream(Texts.bytes(requireNonNull(settings.get(AUTHORITY)))))) {
      store.setCertificateEntry("authority" + store.size(), authority);
    }
    return store;
  }

  private @Nullable KeyStore store(String name) throws GeneralSecurityException, IOException {
    String file = settings.get("ssl." + name + ".location");
    return file == null ? null : KeyStore.getInstance(new File(file), password(name));
  }

  private char @Nullable [] password(String store) {
    String password = settings.get("ssl." + store + ".password");
    return password == null ? null : password.toCharArray();
  }

  @Override
  public String toString() {
    return url;
  }
}
