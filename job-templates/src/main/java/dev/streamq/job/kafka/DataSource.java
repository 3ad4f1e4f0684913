package dev.streamq.job.kafka;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.config.ClientProperties;
import dev.streamq.connector.table.TopicOptions;
import dev.streamq.error.StreamQException;
import dev.streamq.job.options.Secrets;
import dev.streamq.yql.ast.Alternative;
import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.ast.SourceStatement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A named Kafka cluster. */
public record DataSource(
    String name,
    String location,
    Map<String, String> properties,
    KafkaSecurity security,
    RegistryOptions registry) {
  public static final String TYPE = "Kafka";

  private static final Pattern ADDRESS = Pattern.compile("(?:\\w+://)?[^\\s,/]+:[0-9]{1,5}");

  public DataSource {
    properties = Map.copyOf(properties);
    requireNonNull(security, "security");
    requireNonNull(registry, "registry");
  }

  public DataSource(String name, String location, Map<String, String> properties) {
    this(name, location, properties, KafkaSecurity.NONE, RegistryOptions.NONE);
  }

  public static DataSource create(SourceStatement.Create statement) {
    DataSource source = new DataSource(statement.name(), "", Map.of()).with(statement.options());
    if (!statement.options().stream()
        .map(Option::key)
        .toList()
        .containsAll(List.of("SOURCE_TYPE", "LOCATION"))) {
      throw StreamQException.invalid(
          "A data source needs both SOURCE_TYPE = \"Kafka\" and LOCATION = \"host:port\".");
    }
    return source;
  }

  /** YDB's switches for an optimisation, which changes no result. */
  public static boolean hasNoEffect(Option option) {
    return option.key().startsWith("SHARED_READING");
  }

  public DataSource with(List<Option> options) {
    String newLocation = location;
    Map<String, String> newProperties = new HashMap<>(properties);
    for (Option option : options) {
      if (KafkaSecurity.KEYS.contains(option.key())
          || RegistryOptions.KEYS.contains(option.key())) {
        continue;
      }
      switch (option.key()) {
        case "SOURCE_TYPE" -> requireKafka(option);
        case "SHARED_READING" -> option.flag();
        case "SHARED_READING_GROUP" -> option.text();
        case "LOCATION" -> newLocation = location(option);
        default -> newProperties.put(propertyName(option), option.text());
      }
    }
    DataSource changed =
        new DataSource(
            name, newLocation, newProperties, security.with(options), registry.with(options));
    ClientProperties.checkForReading(changed.plainProperties());
    ClientProperties.checkForWriting(changed.plainProperties());
    return changed;
  }

  /** Each option as it would be written in a WITH clause. */
  public List<String> sql() {
    List<String> options =
        new ArrayList<>(
            List.of(
                "SOURCE_TYPE = " + Quoting.string(TYPE), "LOCATION = " + Quoting.string(location)));
    Stream.of(security.options(), registry.options())
        .forEach(
            part -> part.forEach((key, value) -> options.add(key + " = " + Quoting.string(value))));
    new TreeMap<>(properties)
        .forEach(
            (key, value) ->
                options.add(
                    Quoting.string(TopicOptions.PROPERTIES_PREFIX + key)
                        + " = "
                        + Quoting.string(value)));
    return options;
  }

  /** Without {@link #security}, and with secrets only by their names. */
  private Map<String, String> plainProperties() {
    Map<String, String> all = new HashMap<>(properties);
    all.put(ClientProperties.BOOTSTRAP_SERVERS, location);
    return all;
  }

  private static void requireKafka(Option type) {
    if (type.text().equalsIgnoreCase("ObjectStorage")) {
      throw type.refused(Alternative.FILES.refusal());
    }
    if (type.text().matches("(?i)Solomon|Monium.*|Prometheus")) {
      throw type.refused(Alternative.METRICS.refusal());
    }
    type.choice(TYPE);
  }

  private static String location(Option option) {
    if (!Stream.of(option.text().split(",", -1))
        .allMatch(address -> ADDRESS.matcher(address.strip()).matches())) {
      throw option.expected("\"host:port\", or several of them with commas between");
    }
    return option.text().strip();
  }

  private static String propertyName(Option option) {
    if (!option.name().startsWith(TopicOptions.PROPERTIES_PREFIX)) {
      throw option.unknown(
          "SOURCE_TYPE, LOCATION, "
              + String.join(", ", KafkaSecurity.KEYS)
              + ", "
              + String.join(", ", RegistryOptions.KEYS)
              + " and 'properties.<Kafka client property>'");
    }
    Secrets.requireNoneIn(Map.of(option.name(), option.text()));
    String name = option.name().substring(TopicOptions.PROPERTIES_PREFIX.length());
    ClientProperties.checkAcknowledgements(Map.of(name, option.text()));
    if (name.equals(ClientProperties.BOOTSTRAP_SERVERS)) {
      throw option.refused("Give the address as LOCATION.");
    }
    return name;
  }
}
