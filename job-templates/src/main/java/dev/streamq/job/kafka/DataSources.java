package dev.streamq.job.kafka;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.config.ClientProperties;
import dev.streamq.connector.table.TopicOptions;
import dev.streamq.error.Failures;
import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.job.options.Secrets;
import dev.streamq.runtime.format.registry.RegistryAccess;
import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.ast.Value;
import dev.streamq.yql.plan.KafkaCluster;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/** Looks up the clusters that plans name. */
public final class DataSources {
  /** The default cluster's options, as a data source would have them. */
  public static final ConfigOption<Map<String, String>> DEFAULT_OPTIONS =
      ConfigOptions.key("streamq.kafka-options").mapType().defaultValue(Map.of());

  private static final DataSource NO_OPTIONS = new DataSource("", "unused", Map.of());

  private final @Nullable String defaultAddress;

  /** Holds the default cluster's options. Its location is not used. */
  private final DataSource defaults;

  private final Function<String, Optional<DataSource>> byName;

  private final Secrets secrets;

  public DataSources(
      @Nullable String defaultAddress, Function<String, Optional<DataSource>> byName) {
    this(defaultAddress, byName, Secrets.NONE);
  }

  public DataSources(
      @Nullable String defaultAddress,
      Function<String, Optional<DataSource>> byName,
      Secrets secrets) {
    this(defaultAddress, NO_OPTIONS, byName, secrets);
  }

  /** With the default cluster and the secrets that Flink's settings name. */
  public static DataSources of(Configuration flink, Function<String, Optional<DataSource>> byName) {
    return new DataSources(
        flink.get(TopicOptions.DEFAULT_CLUSTER),
        defaultsIn(flink),
        byName,
        new Secrets(flink.get(Secrets.DIRECTORY)));
  }

  private DataSources(
      @Nullable String defaultAddress,
      DataSource defaults,
      Function<String, Optional<DataSource>> byName,
      Secrets secrets) {
    this.defaults = defaults;
    this.defaultAddress = defaultAddress;
    this.byName = byName;
    this.secrets = secrets;
  }

  private static DataSource defaultsIn(Configuration flink) {
    Map<String, String> options = new TreeMap<>(flink.get(DEFAULT_OPTIONS));
    flink
        .getOptional(RegistryOptions.DEFAULT)
        .ifPresent(url -> options.put(RegistryOptions.URL, url));
    try {
      DataSource defaults =
          NO_OPTIONS.with(
              options.entrySet().stream()
                  .map(
                      option ->
                          new Option(
                              option.getKey(),
                              new Value.Plain(option.getValue()),
                              new SourcePosition(1, 1)))
                  .toList());
      if (!defaults.location().equals(NO_OPTIONS.location())) {
        throw StreamQException.invalid(
            "Give the address as '" + TopicOptions.DEFAULT_CLUSTER.key() + "'.");
      }
      return defaults;
    } catch (StreamQException e) {
      throw new StreamQException(
          e.code(),
          "Cannot use the default cluster's settings, '"
              + DEFAULT_OPTIONS.key()
              + "' and '"
              + RegistryOptions.DEFAULT.key()
              + "': "
              + Failures.describe(e).replaceFirst("^At line 1, column 1: ", ""));
    }
  }

  /** Throws unless each secret that the data source names can be read. */
  public void requireSecretsOf(DataSource source) {
    propertiesOf(source, source.location());
    source.registry().access(secrets);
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
        defaults,
        name -> name.equals(changed.name()) ? Optional.of(changed) : byName.apply(name),
        secrets);
  }

  /** The properties with which a client reaches the cluster now. They may hold passwords. */
  public Map<String, String> clientProperties(KafkaCluster cluster) {
    Map<String, String> properties = new HashMap<>();
    String name = cluster.dataSource();
    if (name != null) {
      DataSource source = byName.apply(name).orElseThrow(() -> notFound(name));
      properties.putAll(propertiesOf(source, source.location()));
    } else if (defaultAddress != null
        && !cluster.properties().containsKey(ClientProperties.BOOTSTRAP_SERVERS)) {
      // A table with an address of its own must never be given the default cluster's password.
      properties.putAll(propertiesOf(defaults, defaultAddress));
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

  private Map<String, String> propertiesOf(DataSource source, String address) {
    Map<String, String> properties = new HashMap<>(secrets.reveal(source.properties()));
    properties.put(ClientProperties.BOOTSTRAP_SERVERS, address);
    source.security().addTo(properties, secrets);
    return properties;
  }

  /** How to reach the cluster's schema registry now; null if it has none. */
  public @Nullable RegistryAccess registry(KafkaCluster cluster) {
    String name = cluster.dataSource();
    return (name == null ? defaults : byName.apply(name).orElseThrow(() -> notFound(name)))
        .registry()
        .access(secrets);
  }

  /** The brokers through which a client first reaches the cluster. */
  public String address(KafkaCluster cluster) {
    return requireNonNull(clientProperties(cluster).get(ClientProperties.BOOTSTRAP_SERVERS));
  }

  public TopicAdmin admin(KafkaCluster cluster) {
    return new TopicAdmin(clientProperties(cluster));
  }
}
