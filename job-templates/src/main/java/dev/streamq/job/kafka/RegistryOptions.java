package dev.streamq.job.kafka;

import dev.streamq.error.StreamQException;
import dev.streamq.job.options.Secrets;
import dev.streamq.runtime.format.registry.RegistryAccess;
import dev.streamq.yql.ast.Option;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.jspecify.annotations.Nullable;

/**
 * How a data source reaches its schema registry.
 *
 * @param options by their names in statements; empty if it has none
 */
public record RegistryOptions(Map<String, String> options) {
  /** The schema registry of the default cluster. */
  public static final ConfigOption<String> DEFAULT =
      ConfigOptions.key("streamq.schema-registry").stringType().noDefaultValue();

  static final RegistryOptions NONE = new RegistryOptions(Map.of());

  static final String URL = "SCHEMA_REGISTRY";
  private static final String LOGIN = URL + "_LOGIN";
  private static final String PASSWORD = URL + "_PASSWORD_SECRET_NAME";
  private static final String AUTHORITY = URL + "_CA_CERTIFICATE_SECRET_NAME";
  static final List<String> KEYS = List.of(URL, LOGIN, PASSWORD, AUTHORITY);

  public RegistryOptions {
    options = Collections.unmodifiableMap(new TreeMap<>(options));
  }

  /**
   * Takes those of the options that are among {@link #KEYS}. An empty one is removed, and an empty
   * address removes them all.
   */
  RegistryOptions with(List<Option> given) {
    Map<String, String> next = new HashMap<>(options);
    if (given.stream().anyMatch(option -> option.key().equals(URL) && option.text().isEmpty())) {
      next.clear();
    }
    given.stream()
        .filter(option -> KEYS.contains(option.key()))
        .forEach(option -> next.put(option.key(), valueOf(option)));
    next.values().removeIf(String::isEmpty);
    if (!next.isEmpty() && !next.containsKey(URL)) {
      throw StreamQException.invalid(
          "The schema registry's login or certificate needs its address. Add "
              + URL
              + " = \"https://host:port\".");
    }
    if (next.containsKey(LOGIN) != next.containsKey(PASSWORD)) {
      throw StreamQException.invalid(
          "A login to the schema registry needs both " + LOGIN + " and " + PASSWORD + ".");
    }
    return new RegistryOptions(next);
  }

  private static String valueOf(Option option) {
    if (option.text().isEmpty() || option.key().equals(LOGIN)) {
      return option.text();
    }
    return option.key().equals(URL)
        ? new RegistryAccess(option.text().strip(), Map.of()).url()
        : Secrets.requireName(option.text());
  }

  @Nullable RegistryAccess access(Secrets secrets) {
    Map<String, String> settings = new HashMap<>();
    Optional.ofNullable(options.get(PASSWORD))
        .ifPresent(
            name ->
                settings.put(
                    RegistryAccess.USER_INFO, options.get(LOGIN) + ":" + secrets.read(name)));
    Optional.ofNullable(options.get(AUTHORITY))
        .ifPresent(name -> settings.put(RegistryAccess.AUTHORITY, secrets.read(name)));
    String url = options.get(URL);
    return url == null ? null : new RegistryAccess(url, settings);
  }
}
