package dev.streamq.gateway;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.table.gateway.api.SqlGatewayService;
import org.apache.flink.table.gateway.api.endpoint.SqlGatewayEndpoint;
import org.apache.flink.table.gateway.api.utils.SqlGatewayException;
import org.apache.flink.table.gateway.rest.SqlGatewayRestEndpoint;
import org.apache.flink.table.gateway.rest.SqlGatewayRestEndpointFactory;
import org.apache.flink.table.gateway.rest.util.SqlGatewayRestOptions;
import org.apache.flink.util.ConfigurationException;

/**
 * Flink's REST endpoint with StreamQ's statements and console, and the reconciler that runs beside
 * it.
 */
public final class StreamQEndpoint implements SqlGatewayEndpoint {
  private final Engine engine;
  private final SqlGatewayRestEndpoint rest;

  /** {@code options} are the endpoint's own, without their prefix. */
  public StreamQEndpoint(SqlGatewayService stock, Configuration flink, Configuration options) {
    Map<String, String> restSettings = new HashMap<>(flink.toMap());
    // The stock endpoint would bind the JobManager's port and address if these were left in.
    restSettings
        .keySet()
        .removeAll(List.of(RestOptions.BIND_PORT.key(), RestOptions.BIND_ADDRESS.key()));
    Map<String, String> endpointSettings = new HashMap<>(options.toMap());
    flink
        .getOptional(RestOptions.BIND_ADDRESS)
        .ifPresent(
            address ->
                endpointSettings.putIfAbsent(SqlGatewayRestOptions.BIND_ADDRESS.key(), address));
    engine = new Engine(flink, options);
    try {
      SqlGatewayService service = StatementInterceptor.around(stock, engine.statements());
      rest =
          new RoutedRestEndpoint(
              SqlGatewayRestEndpointFactory.rebuildRestEndpointOptions(
                  endpointSettings, restSettings),
              service,
              engine.console(service).routes());
    } catch (IOException | ConfigurationException e) {
      engine.close();
      throw new SqlGatewayException("Cannot set up the StreamQ endpoint.", e);
    }
  }

  @Override
  public void start() throws Exception {
    rest.start();
    engine.start();
  }

  /** The address that it listens on, once started. */
  public InetSocketAddress address() {
    return requireNonNull(rest.getServerAddress());
  }

  /**
   * Stops every job after a last snapshot, for when the cluster is about to go down. The queries
   * resume when an endpoint next starts on this registry. Returns whether every job ended in time.
   */
  public boolean drain() throws InterruptedException {
    return engine.drain();
  }

  /** Jobs keep running. */
  @Override
  public void stop() throws Exception {
    try (engine) {
      rest.stop();
    }
  }
}
