package dev.streamq.runtime.window.aggregate;

import dev.streamq.yql.value.Utf8;
import dev.streamq.yql.value.ValueCodec;
import java.io.DataOutput;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.function.IntPredicate;
import net.openhft.hashing.LongHashFunction;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * A hash table from keys to the state of aggregates that are all sums. It has one <i>line</i> for
 * each key, in the order of their arrival, and no object for any of them.
 */
public final class SumTable {

  /** The seed is random, so that no producer can choose keys that collide. */
  private static final LongHashFunction HASH = LongHashFunction.wy_3(new SecureRandom().nextLong());

  private static final int OVERHEAD = 96;
  private static final int USUAL_KEY_BYTES = 8;

  private final Aggregates aggregates;
  private final int width;

  /** The first long of a line holds its key's hash, and below that where its key ends. */
  private long[] lines;

  private byte[] keys;

  /** Each holds the number of a line plus 1, or 0. At most half are taken. */
  private int[] slots;

  private int size;

  public SumTable(Aggregates aggregates, int expectedKeys) {
    int capacity = Math.max(2, expectedKeys);
    this.aggregates = aggregates;
    this.width = aggregates.width;
    this.lines = new long[capacity * width];
    this.keys = new byte[capacity * USUAL_KEY_BYTES];
    this.slots = new int[4 * Integer.highestOneBit(capacity)];
  }

  public int size() {
    return size;
  }

  /** Roughly the heap that it takes. */
  public long weight() {
    return OVERHEAD
        + (long) Long.BYTES * lines.length
        + keys.length
        + (long) Integer.BYTES * slots.length;
  }

  /**
   * Adds a row, whose aggregates' arguments start at {@code inputs[offset]}. Returns about how much
   * weight that has added.
   */
  public int add(byte[] key, @Nullable Object[] inputs, int offset) {
    int before = size;
    int line = lineOf(hash(key, 0, key.length), key, 0, key.length);
    aggregates.addSums(lines, line * width, inputs, offset);
    return (size - before) * (key.length + Long.BYTES * (width + 2));
  }

  /** Adds those lines of the other whose hashes are {@code wanted}. */
  public void merge(SumTable other, IntPredicate wanted) {
    for (int line = 0; line < other.size; line++) {
      int hash = other.hashOf(line);
      if (wanted.test(hash)) {
        merge(
            hash,
            other.keys,
            other.keyStart(line),
            other.keyStart(line + 1),
            other.lines,
            line * width);
      }
    }
  }

  void merge(byte[] key, long[] other, int otherAt) {
    merge(hash(key, 0, key.length), key, 0, key.length, other, otherAt);
  }

  private void merge(int hash, byte[] key, int from, int to, long[] other, int otherAt) {
    int line = lineOf(hash, key, from, to);
    aggregates.mergeSums(lines, line * width, other, otherAt);
  }

  /** Writes the key's length, the key, and the longs of its state. Checkpoints store this form. */
  public void write(int line, DataOutput out) throws IOException {
    int from = keyStart(line);
    int length = keyStart(line + 1) - from;
    ValueCodec.writeLong(length, out);
    out.write(keys, from, length);
    for (int at = line * width + 1; at < (line + 1) * width; at++) {
      ValueCodec.writeLong(lines[at], out);
    }
  }

  /** Adds the {@code wanted} of the lines that {@link #write} has put between those bounds. */
  public void read(byte[] written, int from, int to, IntPredicate wanted) throws IOException {
    DataInputDeserializer in = new DataInputDeserializer(written, from, to - from);
    long[] state = new long[width];
    while (in.available() > 0) {
      int length = (int) ValueCodec.readLong(in);
      int key = in.getPosition();
      in.skipBytesToRead(length);
      for (int i = 1; i < width; i++) {
        state[i] = ValueCodec.readLong(in);
      }
      int hash = hash(written, key, key + length);
      if (wanted.test(hash)) {
        merge(hash, written, key, key + length, state, 0);
      }
    }
  }

  public byte[] key(int line) {
    return Arrays.copyOfRange(keys, keyStart(line), keyStart(line + 1));
  }

  /** Puts a result for each aggregate from {@code offset} on. */
  public void results(int line, @Nullable Object[] into, int offset) {
    aggregates.sumResults(lines, line * width, into, offset);
  }

  private static int hash(byte[] key, int from, int to) {
    return (int) HASH.hashBytes(key, from, to - from);
  }

  private int hashOf(int line) {
    return (int) (lines[line * width] >>> Integer.SIZE);
  }

  private int keyStart(int line) {
    return line == 0 ? 0 : (int) lines[(line - 1) * width];
  }

  /** The key's line, which is made if there is none. The arrays may then be new ones. */
  private int lineOf(int hash, byte[] key, int from, int to) {
    int mask = slots.length - 1;
    int slot = hash & mask;
    for (; slots[slot] != 0; slot = (slot + 1) & mask) {
      int line = slots[slot] - 1;
      if (hashOf(line) == hash && hasKey(line, key, from, to)) {
        return line;
      }
    }
    append(hash, key, from, to);
    slots[slot] = size;
    if (2 * size > slots.length) {
      spread();
    }
    return size - 1;
  }

  private boolean hasKey(int line, byte[] key, int from, int to) {
    int start = keyStart(line);
    if (keyStart(line + 1) - start != to - from) {
      return false;
    }
    // The library's comparison takes several times as long for short keys.
    return to - from > Long.BYTES
        ? Arrays.equals(keys, start, start + to - from, key, from, to)
        : (Utf8.word(keys, start) ^ Utf8.word(key, from)) << ((from - to) * Byte.SIZE) == 0;
  }

  private void append(int hash, byte[] key, int from, int to) {
    int start = keyStart(size);
    int end = start + to - from;
    if (end > keys.length) {
      keys = Arrays.copyOf(keys, end + end / 2);
    }
    if (size * width == lines.length) {
      lines = Arrays.copyOf(lines, (size + size / 2) * width);
    }
    System.arraycopy(key, from, keys, start, to - from);
    lines[size++ * width] = (long) hash << Integer.SIZE | end;
  }

  private void spread() {
    slots = new int[2 * slots.length];
    int mask = slots.length - 1;
    for (int line = 0; line < size; line++) {
      int slot = hashOf(line) & mask;
      while (slots[slot] != 0) {
        slot = (slot + 1) & mask;
      }
      slots[slot] = line + 1;
    }
  }
}
