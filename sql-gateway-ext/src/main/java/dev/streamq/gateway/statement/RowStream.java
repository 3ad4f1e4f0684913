package dev.streamq.gateway.statement;

import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.gateway.status.DaemonThreads;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Rows that a thread of their own computes, each when the one before has been taken. */
public final class RowStream implements AutoCloseable {
  /** Computes the rows. */
  interface Source {
    /** {@code out} throws once the stream is closed. */
    void run(Consumer<List<@Nullable Object>> out) throws Exception;
  }

  /** The end has no row. */
  private record Item(@Nullable List<@Nullable Object> row, @Nullable Throwable failure) {}

  private final BlockingQueue<Item> items = new ArrayBlockingQueue<>(1);

  private final Runnable stop;
  private final AtomicBoolean closed = new AtomicBoolean();

  /** {@code stop} is called once, when the stream is closed or has ended. */
  RowStream(Source source, Runnable stop) {
    this.stop = stop;
    new DaemonThreads("streamq-preview").newThread(() -> run(source)).start();
  }

  /** Waits for the next row. Null at the end, after which it must not be called again. */
  public @Nullable List<@Nullable Object> next() throws InterruptedException {
    Item item = items.take();
    if (item.row() == null) {
      close();
    }
    if (item.failure() != null) {
      // Without its cause, because Flink's clients show only the innermost message.
      throw StreamQException.invalid(Failures.describe(item.failure()));
    }
    return item.row();
  }

  private void run(Source source) {
    Throwable failure = null;
    try {
      source.run(
          row -> {
            if (!offer(new Item(row, null))) {
              throw new CancellationException();
            }
          });
    } catch (Exception | LinkageError | StackOverflowError | AssertionError e) {
      failure = e;
    }
    offer(new Item(null, failure));
  }

  /**
   * Returns false if the stream is closed. The thread is never interrupted, since Kafka's and
   * Flink's clients could then not clean up.
   */
  private boolean offer(Item item) {
    try {
      while (!closed.get()) {
        if (items.offer(item, 100, TimeUnit.MILLISECONDS)) {
          return true;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return false;
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      stop.run();
    }
  }
}
