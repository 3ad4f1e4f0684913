package dev.streamq.gateway.endpoint;

import dev.streamq.error.StreamQException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.table.gateway.rest.SqlGatewayRestEndpointFactory;
import org.apache.flink.table.gateway.rest.util.SqlGatewayRestOptions;

/** The configuration of the endpoint's HTTP server. */
public final class HttpSettings {
  /** Room for a folder of scripts. A request is held in memory until it is complete. */
  private static final int MAX_BODY_BYTES = 8 << 20;

  private HttpSettings() {}

  /** Throws if the server would be open to other machines. */
  public static Configuration of(Configuration flink, Configuration options) {
    String tokenFile = options.get(EndpointOptions.TOKEN_FILE);
    String address = options.get(SqlGatewayRestOptions.ADDRESS);
    String bound =
        options
            .getOptional(SqlGatewayRestOptions.BIND_ADDRESS)
            .or(() -> flink.getOptional(RestOptions.BIND_ADDRESS))
            .orElse(tokenFile == null ? address : "0.0.0.0");
    if (tokenFile == null && !isLoopback(bound)) {
      throw StreamQException.invalid(
          "Listening on "
              + bound
              + " needs a token, since whoever reaches the gateway can run code on the cluster."
              + " Name a file that holds one, with --token-file or '"
              + EndpointOptions.PREFIX
              + EndpointOptions.TOKEN_FILE.key()
              + "'.");
    }
    Map<String, String> server = new HashMap<>(flink.toMap());
    // The stock endpoint would bind the JobManager's port if this were left in.
    server.remove(RestOptions.BIND_PORT.key());
    Map<String, String> endpoint = new HashMap<>(options.toMap());
    endpoint.put(SqlGatewayRestOptions.BIND_ADDRESS.key(), bound);
    Configuration settings =
        SqlGatewayRestEndpointFactory.rebuildRestEndpointOptions(endpoint, server);
    settings.set(RestOptions.SERVER_MAX_CONTENT_LENGTH, MAX_BODY_BYTES);
    GuardFactory.guard(settings, tokenFile);
    return settings;
  }

  private static boolean isLoopback(String host) {
    try {
      return InetAddress.getByName(host).isLoopbackAddress();
    } catch (UnknownHostException e) {
      throw new StreamQException(
          StreamQException.Code.INVALID,
          "Cannot listen on '" + host + "': there is no such host.",
          e);
    }
  }
}
