package dev.streamq.runtime.step.write;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.connector.sink.TopicLimits;
import dev.streamq.runtime.format.registry.Framing;
import dev.streamq.runtime.format.registry.KnownSchemas;
import dev.streamq.runtime.format.registry.RegistryAccess;
import dev.streamq.runtime.format.registry.SchemaLanguage;
import dev.streamq.runtime.step.NodeContext;
import dev.streamq.runtime.step.Step;
import dev.streamq.runtime.step.Steps;
import dev.streamq.runtime.step.Task;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.OutputSchema;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.ZonedTimes;
import dev.streamq.yql.value.row.BadRowException;
import dev.streamq.yql.value.row.Row;
import dev.streamq.yql.value.row.SourceMessage;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns a row into the key, value, headers and timestamp of a message that its topic will take. */
public final class MessageStep implements Step {
  private static final String DOING = BadRowException.WRITING + "a message";
  private static final Object[] NO_HEADERS = {};

  private final Task task;
  private final TopicLimits limits;
  private final Evaluator value;
  private final @Nullable Evaluator key;
  private final @Nullable Evaluator headers;
  private final @Nullable Evaluator timestamp;

  public MessageStep(
      NodeContext nodeContext, TopicLimits limits, @Nullable RegistryAccess registry) {
    Operation.WriteTopic write = (Operation.WriteTopic) nodeContext.task().operation();
    this.task = nodeContext.task();
    this.limits = limits;
    this.value = encoded(write.value(), write.valueSchema(), registry, nodeContext);
    this.timestamp =
        write.timestamp() == null ? null : Steps.guarded(write.timestamp(), DOING, nodeContext);
    this.key =
        write.key() == null ? null : encoded(write.key(), write.keySchema(), registry, nodeContext);
    this.headers =
        write.headers() == null ? null : Steps.guarded(write.headers(), DOING, nodeContext);
  }

  private static Evaluator encoded(
      Expression part,
      @Nullable OutputSchema schema,
      @Nullable RegistryAccess registry,
      NodeContext nodeContext) {
    Evaluator plain = Steps.guarded(part, DOING, nodeContext);
    if (schema == null) {
      return plain;
    }
    int id = KnownSchemas.idOf(RegistryAccess.required(registry), schema);
    Function<Object, byte[]> writer =
        SchemaLanguage.of(schema.format()).writer(schema.text(), part.type());
    return row -> {
      Object value = plain.eval(row);
      try {
        return value == null ? null : Framing.framed(id, writer.apply(value));
      } catch (BadValueException e) {
        throw nodeContext.task().failure(DOING, row, e);
      }
    };
  }

  @Override
  public void process(Row row, Consumer<Row> out) {
    SourceMessage source = row.message();
    byte[] valueBytes = (byte[]) value.eval(row);
    if (valueBytes == null && (source == null || source.value() != null)) {
      throw task.failure(
          DOING,
          row,
          new BadValueException(
              "Its value is NULL. Filter such rows out, or give a fallback with ??"));
    }
    byte[] inherited = source == null ? null : source.key();
    byte[] keyBytes = key == null ? inherited : (byte[]) key.eval(row);
    Object[] pairs =
        headers == null
            ? headersOf(source)
            : (Object[]) requireNonNullElse(headers.eval(row), NO_HEADERS);
    if (row.isPartial()) {
      pairs = Arrays.copyOf(pairs, pairs.length + 1);
      pairs[pairs.length - 1] = new Object[] {Texts.bytes(Row.PARTIAL_HEADER), Texts.bytes("true")};
    }
    Object time = timestamp == null ? null : timestamp.eval(row);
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
