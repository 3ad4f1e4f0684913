package dev.streamq.yql.compiler;

import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Expr;
import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.ast.TopicName;
import dev.streamq.yql.function.library.RowFunctions;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.TimePattern;
import dev.streamq.yql.value.TimeSpelling;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonReader;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out from the WITH of a topic how its messages become rows. */
final class Decodings {
  private static final String RAW_COLUMN = "Data";
  private static final String[] FORMATS =
      Stream.of(MessageFormat.values()).map(MessageFormat::title).toArray(String[]::new);

  private final Compilation compilation;
  private final ReadHints hints;
  private final TopicName topic;
  private final KafkaCluster cluster;

  Decodings(Compilation compilation, ReadHints hints, TopicName topic) {
    this.compilation = compilation;
    this.hints = hints;
    this.topic = topic;
    this.cluster = KafkaCluster.of(topic.source());
  }

  static MessageFormat format(Option option, String... choices) {
    return MessageFormat.valueOf(option.choice(choices).toUpperCase(Locale.ROOT));
  }

  Operation.Decoding decoding() {
    Option given = hints.option("FORMAT").orElse(null);
    Expr.TypeName declared = hints.takeSchema();
    if (given == null && declared != null) {
      throw StreamQException.invalid(
          declared.position(), "A SCHEMA needs a FORMAT. Add one, such as FORMAT = json_each_row.");
    }
    MessageFormat format = given == null ? MessageFormat.RAW : format(given, FORMATS);
    Option streaming = hints.option("STREAMING").orElse(null);
    if (streaming != null && streaming.flag()) {
      compilation.noteWaiting(streaming);
    } else if (streaming != null && !compilation.isPreview()) {
      throw streaming.refused(
          "A streaming query never ends by reaching the end of a topic. Remove STREAMING.");
    }
    TopicSchemas.Found found =
        given == null ? null : subject(given, format, "SUBJECT", "-value", declared != null);
    Type columns = declared == null ? undeclared(format, found) : declared.type();
    problem(format, columns)
        .ifPresent(
            problem -> {
              throw StreamQException.invalid(
                  declared == null ? topic.position() : declared.position(), problem);
            });
    Map<String, String> times = times();
    return new Operation.Decoding(
        columns,
        format,
        null,
        delimiter(format),
        hints.option("SKIP.JSON.ERRORS").map(Option::flag).orElse(false),
        times,
        found == null ? null : found.schemas(),
        key(times));
  }

  /**
   * Null if the format needs no registry, or the type {@code isDeclared} and the subject is yet to
   * come.
   */
  private TopicSchemas.@Nullable Found subject(
      Option given, MessageFormat format, String option, String suffix, boolean isDeclared) {
    if (format.registered() == null) {
      return null;
    }
    Optional<String> named = hints.option(option).map(Option::text);
    String subject = named.orElse(topic.name() + suffix);
    TopicSchemas.Found found =
        compilation.schemas(given, schemas -> schemas.find(cluster, subject, format)).orElse(null);
    if (found == null && (!isDeclared || named.isPresent())) {
      throw given.refused(
          "The schema registry has no subject "
              + Quoting.string(subject)
              + ". Name the right one with "
              + option
              + ", or leave that out and declare the "
              + option.replace("SUBJECT", "SCHEMA")
              + ".");
    }
    return found;
  }

  private Operation.@Nullable Decoding key(@Nullable Map<String, String> times) {
    Option given = hints.option("KEY_FORMAT").orElse(null);
    MessageFormat format =
        given == null
            ? MessageFormat.RAW
            : format(given, "raw", "json_each_row", "avro", "protobuf", "json_schema");
    if (given == null || format == MessageFormat.RAW) {
      return null;
    }
    Optional<Type> declared = hints.type("KEY_SCHEMA");
    TopicSchemas.Found found = subject(given, format, "KEY_SUBJECT", "-key", declared.isPresent());
    Type type = declared.orElse(found == null ? Type.JSON : found.type());
    return new Operation.Decoding(
        type.withOptional(true),
        format,
        null,
        "",
        false,
        times,
        found == null ? null : found.schemas(),
        null);
  }

  private @Nullable Map<String, String> times() {
    Map<String, String> times = new TreeMap<>();
    for (String name : TimeSpelling.OPTIONS) {
      hints
          .option(name.toUpperCase(Locale.ROOT))
          .ifPresent(
              option -> {
                times.put(
                    name,
                    name.endsWith("_name")
                        ? option.choice(TimeSpelling.NAMES.toArray(String[]::new))
                        : pattern(option));
                if (times.containsKey(name + "_name")) {
                  throw option.refused(
                      "Give either `" + name + "` or `" + name + "_name`, and not both.");
                }
              });
    }
    return times.isEmpty() ? null : times;
  }

  private static String pattern(Option option) {
    try {
      var unused = new TimePattern(option.text());
    } catch (BadValueException e) {
      throw option.refused(e.getMessage() + ".");
    }
    if (!option.text().contains("%Y") && !option.text().contains("%F")) {
      throw option.expected("a pattern with the year, such as \"%d.%m.%Y %H:%M:%S\"");
    }
    return option.text();
  }

  private String delimiter(MessageFormat format) {
    if (format != MessageFormat.CSV && format != MessageFormat.CSV_WITH_NAMES) {
      return "";
    }
    Option option = hints.option("CSV_DELIMITER").orElse(null);
    if (option != null && !option.text().matches("[^\"\r\n\\x00]")) {
      throw option.expected("one character, and neither a quote nor a line end");
    }
    return option == null ? "," : option.text();
  }

  private static boolean isWhole(MessageFormat format) {
    return format == MessageFormat.RAW || format == MessageFormat.JSON_AS_STRING;
  }

  private Type undeclared(MessageFormat format, TopicSchemas.@Nullable Found found) {
    if (found != null) {
      return found.type().kind() == Kind.STRUCT
          ? found.type().withOptional(false)
          : Type.struct(List.of(RAW_COLUMN), List.of(found.type()));
    }
    if (!isWhole(format)) {
      throw StreamQException.invalid(
          topic.position(),
          "The format "
              + format.title()
              + " needs its columns. Add SCHEMA = (name Type, ...). DESCRIBE TOPIC suggests one.");
    }
    return Type.struct(
        List.of(RAW_COLUMN), List.of(format == MessageFormat.RAW ? Type.STRING : Type.JSON));
  }

  private static Optional<String> problem(MessageFormat format, Type columns) {
    if (columns.kind() != Kind.STRUCT) {
      return Optional.of("Write SCHEMA = (name Type, ...).");
    }
    if (isWhole(format) && (columns.items().size() != 1 || !columns.item(0).kind().isText())) {
      return Optional.of(
          "The format "
              + format.title()
              + " has one column, of type String, Utf8 or Json. For more, use json_each_row.");
    }
    if (!JsonReader.canRead(columns)) {
      return Optional.of(
          "The keys of a Dict in a message are strings, numbers or times. Use Dict<String, ...>.");
    }
    return IntStream.range(0, columns.items().size())
        .boxed()
        .flatMap(i -> problem(format, columns.names().get(i), columns.item(i)).stream())
        .findFirst();
  }

  private static Optional<String> problem(MessageFormat format, String name, Type type) {
    boolean ofChange =
        format.isChange()
            && List.of(Operation.Decoding.OPERATION, Operation.Decoding.BEFORE).contains(name);
    if (name.startsWith("__ydb_") || RowFunctions.systemColumns().containsKey(name) || ofChange) {
      return Optional.of(
          "The name "
              + name
              + " is kept for system columns, which are available without being declared. Remove it from SCHEMA.");
    }
    return format.name().contains("SV") && type.kind().isContainer()
        ? Optional.of(
            "The format "
                + format.title()
                + " has no nested values. Declare "
                + name
                + " as Json or String.")
        : Optional.empty();
  }
}
