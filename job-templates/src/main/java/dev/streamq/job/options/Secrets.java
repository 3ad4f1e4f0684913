package dev.streamq.job.options;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.streamq.connector.table.TopicOptions;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.StoredJson;
import java.io.File;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.GlobalConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * A directory of files that each hold one password. Whatever is stored holds only their names: an
 * option {@code x_secret_name} stands for the option {@code x} with that file's text.
 */
public class Secrets {
  public static final ConfigOption<String> DIRECTORY =
      ConfigOptions.key("streamq.secrets-dir").stringType().noDefaultValue();

  public static final Secrets NONE = new Secrets(null);

  private static final int MAX_BYTES = 1 << 20;
  private static final String FILE_ADVICE =
      "Use an option that names a file, such as Kafka's ssl.keystore.location, or the format's own one for credentials.";
  private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,254}");
  private static final Pattern REFERENCE = Pattern.compile("(?i)(.+)[_-]secret[_-]name");
  private static final Pattern PASSWORD_KEY =
      Pattern.compile(
          "(?i)(?:.*[._-])?(?:password|secret|secret[._-]?key|token|user[.-]info|keystore\\.key)");
  private static final Pattern KEY_OF_SETTINGS = Pattern.compile("(?i).*(?:jaas\\.config|url)");
  private static final Pattern PASSWORD_IN_SETTINGS =
      Pattern.compile("(?i)(?:password|secret)\\s*=\\s*[^\\s;&]|://[^/@:\\s]+:[^/@\\s]+@");

  private final @Nullable Path directory;

  public Secrets(@Nullable String directory) {
    this.directory = directory == null ? null : Path.of(directory).toAbsolutePath();
  }

  /** Changes whenever a secret does, and tells nothing of any. Empty if there are none. */
  public String version() {
    File[] files = directory == null ? null : directory.toFile().listFiles();
    return files == null
        ? ""
        : Stream.of(files)
            .map(file -> file.getName() + ":" + file.length() + ":" + file.lastModified())
            .sorted()
            .collect(joining("/"));
  }

  /** Throws unless the options are fit to be stored. The error never quotes a value. */
  public static void requireNoneIn(Map<String, String> options) {
    options.forEach(
        (key, value) -> {
          if (targetOf(key).isPresent()) {
            requireName(value);
          } else if (holdsPassword(key, value)) {
            throw refusal(key, adviceOn(key));
          } else if (key.startsWith(TopicOptions.PROPERTIES_PREFIX)
              && REFERENCE.matcher(key).matches()) {
            // Kafka would silently ignore the property.
            throw StreamQException.invalid(
                "'"
                    + key
                    + "' cannot be a secret, since Flink's errors would show it. "
                    + FILE_ADVICE);
          }
        });
  }

  /** Throws if a setting of a job holds a password. No secret can stand for it there. */
  static void requireNoneInSetting(String key, String value) {
    if (holdsPassword(key, value)) {
      throw refusal(key, "Set it in the cluster's own configuration.");
    }
  }

  /** Whether the option is a password, or names one. */
  public static boolean isCredential(String key) {
    return targetOf(key).isPresent() || PASSWORD_KEY.matcher(key).matches();
  }

  private static StreamQException refusal(String key, String advice) {
    return StreamQException.invalid(
        "The option '"
            + key
            + "' holds a password, which would be stored as plain text. "
            + advice);
  }

  private static String adviceOn(String key) {
    String reference = (key.endsWith("url") ? "password" : key) + "_secret_name";
    if (targetOf(reference).isEmpty()) {
      return FILE_ADVICE;
    }
    return "Put "
        + (key.endsWith("url") ? "the password" : "its value")
        + " into a file in the secrets directory, and give that file's name as '"
        + reference
        + "'.";
  }

  public static String requireName(String name) {
    if (!NAME.matcher(name).matches()) {
      throw StreamQException.invalid(
          "A secret's name is that of a file in the secrets directory: up to 255 letters, digits,"
              + " underscores, dots and hyphens, with neither of the last two first.");
    }
    return name;
  }

  /** The options with each reference replaced by what it stands for now. Never store the result. */
  public Map<String, String> reveal(Map<String, String> options) {
    Map<String, String> revealed = new HashMap<>(options);
    options.forEach(
        (key, name) ->
            targetOf(key)
                .ifPresent(
                    target -> {
                      revealed.remove(key);
                      revealed.put(target, read(name));
                    }));
    return revealed;
  }

  /**
   * The operation with the secrets in its table's options revealed, if it has a table. Never store
   * the result.
   */
  public Operation reveal(Operation operation) {
    String stored = StoredJson.write(operation);
    if (!mayChange(stored)) {
      return operation;
    }
    JsonNode tree = StoredJson.read(stored, JsonNode.class, "an operation");
    for (JsonNode table : tree.findValues("table")) {
      if (table.path("options") instanceof ObjectNode options) {
        Map<String, String> given = new HashMap<>();
        options.forEachEntry((key, value) -> given.put(key, value.asText()));
        options.removeAll();
        reveal(given).forEach(options::put);
      }
    }
    return StoredJson.read(StoredJson.write(tree), Operation.class, "an operation");
  }

  /** Whether {@link #reveal(Map)} may change any table of this stored operation. */
  protected boolean mayChange(String operation) {
    return operation.toLowerCase(Locale.ROOT).contains("secret");
  }

  /** The file's text, without a leading byte order mark or trailing line ends. */
  public String read(String name) {
    requireName(name);
    if (directory == null) {
      throw StreamQException.invalid(
          "The secret '"
              + name
              + "' is needed, and there is no secrets directory. Set '"
              + DIRECTORY.key()
              + "' in Flink's configuration.");
    }
    try {
      Path file = directory.resolve(name).toRealPath();
      // Links within it are how Kubernetes mounts secrets.
      if (!file.startsWith(directory.toRealPath())) {
        throw unreadable(name, "it links to a file outside that directory");
      }
      if (!Files.isRegularFile(file) || Files.size(file) > MAX_BYTES) {
        throw unreadable(name, "it is not a file of up to 1 MiB");
      }
      return Files.readString(file).replaceFirst("^\uFEFF", "").replaceFirst("[\r\n]+\\z", "");
    } catch (NoSuchFileException e) {
      throw unreadable(name, "there is no such file");
    } catch (CharacterCodingException e) {
      throw unreadable(name, "it is not UTF-8 text");
    } catch (IOException e) {
      throw unreadable(name, "the file may not be read");
    }
  }

  private StreamQException unreadable(String name, String reason) {
    return new StreamQException(
        StreamQException.Code.UNAVAILABLE,
        "Cannot read the secret '" + name + "' in " + directory + ": " + reason + ".");
  }

  /**
   * The option that a {@code _secret_name} key stands for. Only options that Flink considers
   * sensitive qualify, since its errors print the values of all others.
   */
  private static Optional<String> targetOf(String key) {
    Matcher reference = REFERENCE.matcher(key);
    return reference.matches()
        ? Optional.of(reference.group(1).toLowerCase(Locale.ROOT))
            .filter(GlobalConfiguration::isSensitive)
        : Optional.empty();
  }

  /** A value with {@code ${...}} is a reference of Kafka's own. */
  private static boolean holdsPassword(String key, String value) {
    return !value.isEmpty()
        && !value.matches("(?s).*\\$\\{\\w+:.*")
        && (PASSWORD_KEY.matcher(key).matches()
            || (KEY_OF_SETTINGS.matcher(key).matches()
                && PASSWORD_IN_SETTINGS.matcher(value).find()));
  }
}
