package dev.streamq.connector.sink;

import dev.streamq.connector.memory.MemoryCluster;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;

/** Writes a sink's messages to a {@link MemoryCluster}, each at once and without transactions. */
public final class MemoryWriter<T>
    implements CommittingSinkWriter<T, Committable>, StatefulSinkWriter<T, WriterState> {
  private final Outbox<T> outbox;

  MemoryWriter(Outbox.Settings<T> settings, SerializationSchema.InitializationContext context)
      throws IOException {
    this.outbox =
        new Outbox<>(
            settings, context, MemoryCluster.at(settings.properties()).orElseThrow()::append);
  }

  public void write(T element) throws IOException, InterruptedException {
    outbox.write(element);
  }

  @Override
  public void write(T element, SinkWriter.Context unused) throws IOException, InterruptedException {
    write(element);
  }

  @Override
  public void flush(boolean endOfInput) {}

  @Override
  public Collection<Committable> prepareCommit() {
    return List.of();
  }

  @Override
  public List<WriterState> snapshotState(long snapshot) {
    return List.of();
  }

  @Override
  public void close() {}
}
