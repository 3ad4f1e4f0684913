package dev.streamq.connector.source.reader;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.format.MessageDecoder;
import dev.streamq.connector.memory.MemoryCluster;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.connector.source.time.EventTime;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/** Runs a {@link MemoryRead} in a Flink task. Only the first subtask reads. */
public final class MemorySourceReader<T>
    implements SourceReader<T, PartitionSplit>, MemoryCluster.Reader {
  private final @Nullable MemoryRead<T> read;
  private final Queue<ThrowingConsumer<ReaderOutput<T>, IOException>> orders = new ArrayDeque<>();
  private CompletableFuture<Void> available = new CompletableFuture<>();

  public MemorySourceReader(
      MemoryCluster cluster,
      List<String> topics,
      MessageDecoder<T> decoder,
      @Nullable EventTime<T> time,
      SourceReaderContext context) {
    this.read =
        context.getIndexOfSubtask() == 0 ? new MemoryRead<>(cluster, topics, decoder, time) : null;
    if (read == null) {
      orders.add(ReaderOutput::markIdle);
    } else {
      cluster.add(this);
    }
  }

  @Override
  public CompletableFuture<Boolean> catchUp() {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    order(output -> done.complete(requireNonNull(read).catchUp(output)));
    return done;
  }

  @Override
  public CompletableFuture<Void> settle() {
    CompletableFuture<Void> done = new CompletableFuture<>();
    order(
        output -> {
          requireNonNull(read).settle(output);
          done.complete(null);
        });
    return done;
  }

  private synchronized void order(ThrowingConsumer<ReaderOutput<T>, IOException> order) {
    orders.add(order);
    available.complete(null);
  }

  @Override
  public synchronized InputStatus pollNext(ReaderOutput<T> output) throws IOException {
    while (!orders.isEmpty()) {
      orders.remove().accept(output);
    }
    if (available.isDone()) {
      available = new CompletableFuture<>();
    }
    return InputStatus.NOTHING_AVAILABLE;
  }

  @Override
  public synchronized CompletableFuture<Void> isAvailable() {
    return available;
  }

  @Override
  public List<PartitionSplit> snapshotState(long checkpointId) {
    return read == null ? List.of() : read.splits();
  }

  @Override
  public void start() {}

  @Override
  public void addSplits(List<PartitionSplit> splits) {
    throw new UnsupportedOperationException("A read of memory finds its own partitions.");
  }

  @Override
  public void notifyNoMoreSplits() {}

  @Override
  public void close() {
    if (read != null) {
      read.close();
    }
  }
}
