package dev.streamq.runtime.window;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.yql.value.ValueCodec;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the values of a large key beside its state, so that a row can be added without reading
 * them. They are read when a window closes, and each time that they have doubled, which removes the
 * repeats among distinct values. So a row's cost does not grow with the key.
 */
final class Chunks {
  private static final int CHUNK_BYTES = 1 << 20;

  /**
   * @param weight that of all the chunks' rows, with any repeats
   * @param leastWeight that of the key's rows when they were last together
   */
  record Summary(int count, long weight, long leastWeight) {}

  private final WindowStore store;

  Chunks(WindowStore store) {
    this.store = store;
  }

  /** Moves the state's rows to new chunks. */
  void spill(KeyState state) throws Exception {
    long weight = state.slices.ownWeight();
    Summary before = requireNonNullElse(state.chunks, new Summary(0, 0, weight));
    Writer writer = new Writer(state.key, before.count());
    state.slices.moveOut(CHUNK_BYTES, writer::add);
    writer.endChunk();
    state.chunks = new Summary(writer.next, before.weight() + weight, before.leastWeight());
    state.dirty = true;
  }

  /** Brings all rows of the key back into its state. */
  void gather(KeyState state) throws Exception {
    Summary chunks = state.chunks;
    if (chunks == null) {
      return;
    }
    state.slices.moveIn(
        parts -> {
          for (int number = 0; number < chunks.count(); number++) {
            DataInputDeserializer in =
                new DataInputDeserializer(store.takeChunk(state.key, number));
            while (in.available() > 0) {
              parts.accept(ValueCodec.readLong(in), ValueCodec.readItems(in));
            }
          }
        });
    state.chunks = null;
    state.dirty = true;
  }

  /**
   * The weight that the key is known to have. It gathers the key if that is due, or if the key may
   * be well above {@code limit}.
   */
  long weigh(KeyState state, long limit) throws Exception {
    Summary chunks = state.chunks;
    if (chunks != null
        && chunks.leastWeight() <= limit
        && chunks.weight() + state.slices.ownWeight()
            > Math.min(2 * chunks.leastWeight() + CHUNK_BYTES, limit + limit / 8)) {
      gather(state);
    }
    return Math.max(
        state.slices.ownWeight(), state.chunks == null ? 0 : state.chunks.leastWeight());
  }

  /**
   * A chunk is a series of hops, each with a part of its aggregates. Its version is that of the
   * {@link KeyState}.
   */
  private final class Writer {
    private final String key;
    private final DataOutputSerializer buffer = new DataOutputSerializer(1024);
    private int next;

    Writer(String key, int first) {
      this.key = key;
      this.next = first;
    }

    void add(long hop, @Nullable Object[] part) throws Exception {
      ValueCodec.writeLong(hop, buffer);
      ValueCodec.write(part, buffer);
      if (buffer.length() >= CHUNK_BYTES) {
        endChunk();
      }
    }

    void endChunk() throws Exception {
      if (buffer.length() > 0) {
        store.putChunk(key, next++, buffer.getCopyOfBuffer());
        buffer.clear();
      }
    }
  }
}
