package dev.streamq.runtime.step.write;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.connector.sink.TopicLimits;
import dev.streamq.runtime.format.registry.Framing;
import dev.streamq.runtime.format.registry.KnownSchemas;
import dev.streamq.runtime.format.registry.RegistryAccess;
import dev.streamq.runtime.format.registry.SchemaLanguage;
import dev.streamq.runtime.step.ComputingStep;
import dev.streamq.runtime.step.NodeContext;
import dev.streamq.runtime.step.Steps;
import dev.streamq.runtime.step.Task;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.Evaluators;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.OutputSchema;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.ZonedTimes;
import dev.streamq.yql.value.row.BadRowException;
import dev.streamq.yql.value.row.Row;
import dev.streamq.yql.value.row.SourceMessage;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a row into the key, value, headers and timestamp of a message that its topic will take. */
public final class MessageStep implements ComputingStep {
  private static final String DOING = BadRowException.WRITING + "a message";
  private static final Object[] NO_HEADERS = {};

  private static final Expression NULL = new Expression.Constant(Type.NULL, null);

  private final Task task;
  private final Operation.WriteTopic write;
  private final TopicLimits limits;

  /** For the value, the key, the headers and the timestamp. */
  private final Evaluator[] parts;

  private final UnaryOperator<Object> valueFormat;
  private final UnaryOperator<Object> keyFormat;

  public MessageStep(
      NodeContext nodeContext, TopicLimits limits, @Nullable RegistryAccess registry) {
    this.write = (Operation.WriteTopic) nodeContext.task().operation();
    this.task = nodeContext.task();
    this.limits = limits;
    this.parts = Steps.guarded(expressions().stream(), DOING, nodeContext);
    this.valueFormat = format(write.value(), write.valueSchema(), registry);
    this.keyFormat = format(requireNonNullElse(write.key(), NULL), write.keySchema(), registry);
  }

  private static UnaryOperator<Object> format(
      Expression part, @Nullable OutputSchema schema, @Nullable RegistryAccess registry) {
    if (schema == null) {
      return bytes -> bytes;
    }
    int id = KnownSchemas.idOf(RegistryAccess.required(registry), schema);
    Function<Object, byte[]> writer =
        SchemaLanguage.of(schema.format()).writer(schema.text(), part.type());
    return value -> Framing.framed(id, writer.apply(value));
  }

  @Override
  public List<Expression> expressions() {
    return Stream.of(write.value(), write.key(), write.headers(), write.timestamp())
        .map(part -> requireNonNullElse(part, NULL))
        .toList();
  }

  @Override
  public void process(Row row, Consumer<Row> out) {
    finish(row, Evaluators.evalAll(parts, row), out);
  }

  private byte @Nullable [] encoded(@Nullable Object part, UnaryOperator<Object> format, Row row) {
    try {
      return part == null ? null : (byte[]) format.apply(part);
    } catch (BadValueException e) {
      throw task.failure(DOING, row, e);
    }
  }

  @Override
  public void finish(Row row, @Nullable Object[] values, Consumer<Row> out) {
    SourceMessage source = row.message();
    byte[] valueBytes = encoded(values[0], valueFormat, row);
    if (valueBytes == null && (source == null || source.value() != null)) {
      throw task.failure(
          DOING,
          row,
          new BadValueException(
              "Its value is NULL. Filter such rows out, or give a fallback with ??"));
    }
    byte[] inherited = source == null ? null : source.key();
    byte[] keyBytes = write.key() == null ? inherited : encoded(values[1], keyFormat, row);
    Object[] pairs =
        write.headers() == null
            ? headersOf(source)
            : (Object[]) requireNonNullElse(values[2], NO_HEADERS);
    if (row.isPartial()) {
      pairs = Arrays.copyOf(pairs, pairs.length + 1);
      pairs[pairs.length - 1] = new Object[] {Texts.bytes(Row.PARTIAL_HEADER), Texts.bytes("true")};
    }
    Object time = values[3];
    Long millis = time == null ? null : Math.floorDiv(ZonedTimes.micros(time), Times.MILLISECOND);
    String refusal = limits.refusal(keyBytes, valueBytes, RowMessages.headers(pairs), millis);
    if (refusal != null) {
      throw task.failure(DOING, row, new BadValueException(refusal));
    }
    out.accept(Row.of(new Object[] {keyBytes, valueBytes, pairs, millis}));
  }

  private static Object[] headersOf(@Nullable SourceMessage source) {
    return source == null || source.headers().isEmpty()
        ? NO_HEADERS
        : source.headers().stream()
            .map(header -> new Object[] {Texts.bytes(header.name()), header.value()})
            .toArray();
  }
}
