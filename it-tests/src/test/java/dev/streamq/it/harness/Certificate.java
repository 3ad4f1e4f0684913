package dev.streamq.it.harness;

import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A self-signed certificate for 127.0.0.1. Its store serves as key store and as trust store. */
public record Certificate(Path store) {
  public static final String PASSWORD = "changeit";

  private static final String ALIAS = "server";

  public static Certificate create(Path directory) {
    Path store = directory.resolve("server.p12");
    String flags =
        "-genkeypair -keyalg RSA -alias "
            + ALIAS
            + " -dname CN=localhost -ext SAN=ip:127.0.0.1,dns:localhost -storepass "
            + PASSWORD
            + " -keystore server.p12";
    new Child(
            directory,
            "keytool",
            Map.of(),
            Stream.concat(
                    Stream.of(
                        Path.of(System.getProperty("java.home"), "bin", "keytool").toString()),
                    Stream.of(flags.split(" ")))
                .toList())
        .awaitExit(0);
    return new Certificate(store);
  }

  public String pem() {
    byte[] encoded = Workspace.unchecked(() -> load().getCertificate(ALIAS).getEncoded());
    return "-----BEGIN CERTIFICATE-----\r\n"
        + Base64.getMimeEncoder().encodeToString(encoded)
        + "\r\n-----END CERTIFICATE-----\r\n";
  }

  public SSLContext trusting() {
    return Workspace.unchecked(
        () -> {
          TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
          trust.init(load());
          SSLContext context = SSLContext.getInstance("TLS");
          context.init(null, trust.getTrustManagers(), null);
          return context;
        });
  }

  private KeyStore load() {
    return Workspace.unchecked(() -> KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray()));
  }
}
