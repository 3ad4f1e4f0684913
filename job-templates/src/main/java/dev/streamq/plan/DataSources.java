package dev.streamq.plan;

import dev.streamq.ast.Quoting;
import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.config.ClientProperties;
import dev.streamq.connector.table.TopicOptions;
import dev.streamq.error.StreamQException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Looks up the clusters that plans name. */
public final class DataSources {
  private final @Nullable String defaultAddress;
  private final Function<String, Optional<DataSource>> byName;

  public DataSources(
      @Nullable String defaultAddress, Function<String, Optional<DataSource>> byName) {
    this.defaultAddress = defaultAddress;
    this.byName = byName;
  }

  public static StreamQException notFound(String name) {
    return new StreamQException(
        StreamQException.Code.NOT_FOUND,
        "The external data source "
            + Quoting.name(name)
            + " does not exist. Create it with CREATE EXTERNAL DATA SOURCE. If the dot is part of a topic's name, put the whole name in back quotes.");
  }

  /** As it would be if {@code changed} were stored. */
  public DataSources with(DataSource changed) {
    return new DataSources(
        defaultAddress,
        name -> name.equals(changed.name()) ? Optional.of(changed) : byName.apply(name));
  }

  /** The properties with which a client reaches the cluster now. */
  public Map<String, String> clientProperties(KafkaCluster cluster) {
    Map<String, String> properties = new HashMap<>();
    String name = cluster.dataSource();
    if (name != null) {
      properties.putAll(byName.apply(name).orElseThrow(() -> notFound(name)).clientProperties());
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
    return properties;
  }

  public TopicAdmin admin(KafkaCluster cluster) {
    return new TopicAdmin(clientProperties(cluster));
  }
}
