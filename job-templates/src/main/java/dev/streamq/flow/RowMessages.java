package dev.streamq.flow;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.streamq.connector.format.MessageEncoder;
import dev.streamq.connector.format.TopicMessage;
import dev.streamq.function.Evaluator;
import dev.streamq.plan.Operation;
import dev.streamq.row.Row;
import dev.streamq.value.BadValueException;
import dev.streamq.value.Texts;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Makes the message for a row. */
public final class RowMessages implements MessageEncoder<Row> {
  private static final long serialVersionUID = 1L;
  private static final String DOING = "write a message";

  private final Task task;
  private transient @Nullable Evaluator value;
  private transient @Nullable Evaluator key;
  private transient @Nullable Evaluator headers;

  public RowMessages(Task task) {
    this.task = task;
  }

  @Override
  public void open(SerializationSchema.InitializationContext context) {
    Operation.WriteTopic write = (Operation.WriteTopic) task.operation();
    Surroundings around =
        new Surroundings(task, context.getUserCodeClassLoader().asClassLoader(), null);
    value = Steps.guarded(write.value(), DOING, around);
    key = write.key() == null ? null : Steps.guarded(write.key(), DOING, around);
    headers = write.headers() == null ? null : Steps.guarded(write.headers(), DOING, around);
  }

  @Override
  public ProducerRecord<byte[], byte[]> encode(String topic, Row row) {
    TopicMessage source = row.message();
    byte[] bytes = (byte[]) requireNonNull(value).eval(row);
    if (bytes == null && (source == null || source.value() != null)) {
      throw task.failure(
          DOING,
          row,
          new BadValueException(
              "Its value is NULL. Filter such rows out, or give a fallback with ??"));
    }
    byte[] inherited = source == null ? null : source.key();
    ProducerRecord<byte[], byte[]> message =
        new ProducerRecord<>(topic, key == null ? inherited : (byte[]) key.eval(row), bytes);
    if (headers != null) {
      for (Object entry : (Object[]) requireNonNullElse(headers.eval(row), new Object[0])) {
        Object[] pair = (Object[]) entry;
        message.headers().add(Texts.string((byte[]) pair[0]), (byte[]) pair[1]);
      }
    } else if (source != null) {
      source.headers().forEach(header -> message.headers().add(header.name(), header.value()));
    }
    return message;
  }
}
