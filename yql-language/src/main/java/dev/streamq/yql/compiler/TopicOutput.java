package dev.streamq.yql.compiler;

import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Body;
import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.TopicName;
import dev.streamq.yql.function.Coercions;
import dev.streamq.yql.function.library.YsonFunctions;
import dev.streamq.yql.function.operator.Containers;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.OutputSchema;
import dev.streamq.yql.value.Type;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Works out how the rows of an INSERT INTO a topic become messages. */
final class TopicOutput {
  static final List<String> OPTIONS = List.of("FORMAT", "SUBJECT", "KEY_FORMAT", "KEY_SUBJECT");

  private static final String KEY = Operation.Decoding.KEY;
  private static final String HEADERS = "__headers";
  private static final String TIMESTAMP = "__timestamp";

  /** A key or a value. It is bytes unless it has a schema. */
  private record Part(Expression value, @Nullable OutputSchema schema) {}

  private final Compilation compilation;
  private final Body.Insert insert;
  private final TopicName topic;
  private final Relation rows;

  TopicOutput(Compilation compilation, Body.Insert insert, TopicName topic, Relation rows) {
    this.compilation = compilation;
    this.insert = insert;
    this.topic = topic;
    this.rows = rows;
  }

  Operation.WriteTopic write(int index) {
    Part value = value();
    Part key = key();
    return new Operation.WriteTopic(
        index,
        value.value(),
        key == null ? null : key.value(),
        column(HEADERS)
            .map(given -> as(HEADERS, given, Type.dict(Type.STRING, Type.STRING)))
            .orElse(null),
        column(TIMESTAMP).map(this::timestamp).orElse(null),
        value.schema(),
        key == null ? null : key.schema());
  }

  private Part value() {
    List<Relation.Field> columns =
        rows.fields().stream()
            .filter(field -> !List.of(KEY, HEADERS, TIMESTAMP).contains(field.name()))
            .toList();
    Option format = format("FORMAT", "SUBJECT");
    boolean isRaw = option("FORMAT").isPresent() ? format == null : columns.size() == 1;
    if (columns.isEmpty()
        || (isRaw && (columns.size() > 1 || !columns.get(0).value().type().kind().isText()))) {
      throw refusal(
          "A message is one column of type String, Utf8 or Json, or several columns, which become a JSON object. This SELECT has "
              + describe(columns)
              + " Use CAST(value AS String), or write INSERT INTO topic WITH (FORMAT = json_each_row).");
    }
    if (isRaw) {
      return new Part(columns.get(0).value(), null);
    }
    Expression row = Containers.struct(Relation.names(columns), Relation.values(columns));
    return format == null
        ? new Part(YsonFunctions.toJson(row), null)
        : encoded(row, format, "SUBJECT", "-value");
  }

  private static String describe(List<Relation.Field> columns) {
    if (columns.size() == 1) {
      return "one of type " + columns.get(0).value().type() + ".";
    }
    return columns.isEmpty() ? "none." : "several, and its FORMAT is raw.";
  }

  private @Nullable Part key() {
    Expression key = column(KEY).orElse(null);
    Option format = format("KEY_FORMAT", "KEY_SUBJECT");
    if (key == null && format != null) {
      throw format.refused("KEY_FORMAT needs a column named " + KEY + ". Add one to the SELECT.");
    }
    if (key == null) {
      return null;
    }
    return format == null
        ? new Part(as(KEY, key, Type.STRING), null)
        : encoded(key, format, "KEY_SUBJECT", "-key");
  }

  /** Null if the format is raw, or is not given. */
  private @Nullable Option format(String name, String subject) {
    Option option = option(name).orElse(null);
    MessageFormat format = option == null ? MessageFormat.RAW : formatIn(option);
    if (format.registered() == null && option(subject).isPresent()) {
      throw option(subject)
          .get()
          .refused(subject + " needs " + name + " = avro, protobuf or json_schema.");
    }
    return format == MessageFormat.RAW ? null : option;
  }

  private static MessageFormat formatIn(Option option) {
    return Decodings.format(option, "raw", "json_each_row", "avro", "protobuf", "json_schema");
  }

  private Part encoded(Expression value, Option given, String subjectOption, String suffix) {
    MessageFormat format = formatIn(given);
    if (format.registered() == null) {
      return new Part(YsonFunctions.toJson(value), null);
    }
    String subject = option(subjectOption).map(Option::text).orElse(topic.name() + suffix);
    return new Part(
        value,
        compilation.schemas(
            given,
            schemas ->
                schemas.output(KafkaCluster.of(topic.source()), subject, format, value.type())));
  }

  /** A time that Kafka cannot hold must fail its row, so a wide one is not made NULL here. */
  private Expression timestamp(Expression value) {
    return value.type().kind().isTime() ? value : as(TIMESTAMP, value, Type.TIMESTAMP);
  }

  private Expression as(String name, Expression value, Type wanted) {
    return Coercions.implicit(value, wanted)
        .orElseThrow(
            () ->
                refusal(
                    name
                        + " must be a "
                        + wanted
                        + ", not "
                        + value.type()
                        + ". Convert it with CAST"
                        + (name.equals(KEY) ? ", or give a KEY_FORMAT." : ".")));
  }

  private Optional<Expression> column(String name) {
    return rows.fields().stream()
        .filter(field -> field.name().equals(name))
        .map(Relation.Field::value)
        .findFirst();
  }

  private Optional<Option> option(String key) {
    return insert.options().stream().filter(option -> option.key().equals(key)).findFirst();
  }

  private StreamQException refusal(String message) {
    return StreamQException.invalid(insert.rows().position(), message);
  }
}
