package dev.streamq.it.formats;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.streamq.it.harness.Apicurio;
import dev.streamq.it.harness.Certificate;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Web;
import dev.streamq.it.harness.Workspace;
import dev.streamq.standalone.embedded.Ports;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpResponse;
import java.security.KeyStore;
import java.util.Base64;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** A proxy before the real registry that wants TLS and a password, and can be made to fail. */
final class RegistryFront implements AutoCloseable {
  static final String PASSWORD = "p:ss wörd";

  final Certificate certificate = Certificate.create(Workspace.newDirectory("registry-front"));
  volatile boolean down;

  private final HttpsServer server = HttpsServer.create(new InetSocketAddress(Ports.HOST, 0), 0);

  RegistryFront() throws Exception {
    char[] password = Certificate.PASSWORD.toCharArray();
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(KeyStore.getInstance(certificate.store().toFile(), password), password);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), null, null);
    server.setHttpsConfigurator(new HttpsConfigurator(context));
    server.createContext("/", this::pass);
    server.start();
  }

  String url() {
    return "https://" + Ports.HOST + ":" + server.getAddress().getPort();
  }

  private void pass(HttpExchange call) throws IOException {
    try (call) {
      String wanted = "Basic " + Base64.getEncoder().encodeToString(Kafka.bytes("app:" + PASSWORD));
      if (down || !wanted.equals(call.getRequestHeaders().getFirst("Authorization"))) {
        call.sendResponseHeaders(down ? 503 : 401, -1);
        return;
      }
      URI real = URI.create(Apicurio.URL);
      HttpResponse<String> answer =
          new Web(real)
              .send(
                  call.getRequestMethod(),
                  real.getPath() + call.getRequestURI(),
                  "application/vnd.schemaregistry.v1+json",
                  Kafka.text(call.getRequestBody().readAllBytes()));
      call.sendResponseHeaders(answer.statusCode(), 0);
      call.getResponseBody().write(Kafka.bytes(answer.body()));
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
