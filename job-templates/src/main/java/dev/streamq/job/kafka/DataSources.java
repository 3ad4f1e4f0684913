package dev.streamq.job.kafka;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.config.ClientProperties;
import dev.streamq.connector.table.TopicOptions;
import dev.streamq.error.StreamQException;
import dev.streamq.job.options.Secrets;
import dev.streamq.runtime.format.registry.RegistryAccess;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.plan.KafkaCluster;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Looks up the clusters that plans name. */
public final class DataSources {
  private final @Nullable String defaultAddress;
  private final @Nullable RegistryAccess defaultRegistry;
  private final Function<String, Optional<DataSource>> byName;

  private final Secrets secrets;

  public DataSources(
      @Nullable String defaultAddress, Function<String, Optional<DataSource>> byName) {
    this(defaultAddress, null, byName, Secrets.NONE);
  }

  public DataSources(
      @Nullable String defaultAddress,
      @Nullable String defaultRegistry,
      Function<String, Optional<DataSource>> byName,
      Secrets secrets) {
    this.defaultRegistry =
        defaultRegistry == null ? null : new RegistryAccess(defaultRegistry, Map.of());
    this.defaultAddress = defaultAddress;
    this.byName = byName;
    this.secrets = secrets;
  }

  public Secrets secrets() {
    return secrets;
  }

  public static StreamQException notFound(String name) {
    return new StreamQException(
        StreamQException.Code.NOT_FOUND,
        "The external data source "
            + Quoting.name(name)
            + " does not exist. Create it with CREATE EXTERNAL DATA SOURCE. If the dot is part of a topic's name, put the whole name in back quotes.");
  }

  /** The data sources as they would be if {@code changed} were stored. */
  public DataSources with(DataSource changed) {
    return new DataSources(
        defaultAddress,
        defaultRegistry == null ? null : defaultRegistry.url(),
        name -> name.equals(changed.name()) ? Optional.of(changed) : byName.apply(name),
        secrets);
  }

  /** The properties with which a client reaches the cluster now. They may hold passwords. */
  public Map<String, String> clientProperties(KafkaCluster cluster) {
    Map<String, String> properties = new HashMap<>();
    String name = cluster.dataSource();
    if (name != null) {
      DataSource source = byName.apply(name).orElseThrow(() -> notFound(name));
      properties.putAll(source.plainProperties());
      source.security().addTo(properties, secrets);
    } else if (defaultAddress != null) {
      properties.put(ClientProperties.BOOTSTRAP_SERVERS, defaultAddress);
    }
    properties.putAll(cluster.properties());
    if (!properties.containsKey(ClientProperties.BOOTSTRAP_SERVERS)) {
      throw StreamQException.invalid(
          "There is no default Kafka cluster. Name a data source, or set the default with --kafka or the Flink setting '"
              + TopicOptions.DEFAULT_CLUSTER.key()
              + "'.");
    }
    return ClientProperties.withBundledClasses(secrets.reveal(properties));
  }

  /** How to reach the cluster's schema registry now; null if it has none. */
  public @Nullable RegistryAccess registry(KafkaCluster cluster) {
    String name = cluster.dataSource();
    return name == null
        ? defaultRegistry
        : byName.apply(name).orElseThrow(() -> notFound(name)).registry().access(secrets);
  }

  /** The brokers through which a client first reaches the cluster. */
  public String address(KafkaCluster cluster) {
    return requireNonNull(clientProperties(cluster).get(ClientProperties.BOOTSTRAP_SERVERS));
  }

  public TopicAdmin admin(KafkaCluster cluster) {
    return new TopicAdmin(clientProperties(cluster));
  }
}
