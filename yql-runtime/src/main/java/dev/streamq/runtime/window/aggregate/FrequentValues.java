package dev.streamq.runtime.window.aggregate;

import dev.streamq.yql.value.Keys;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.ValueOrder;
import java.util.Arrays;
import java.util.Comparator;
import org.apache.datasketches.common.ArrayOfStringsSerDe;
import org.apache.datasketches.frequencies.ErrorType;
import org.apache.datasketches.frequencies.ItemsSketch;
import org.apache.datasketches.memory.Memory;

/**
 * TOPFREQ. The saved form is the sketch's bytes, which carry their version. Its items are the
 * values' stored form.
 */
final class FrequentValues implements Accumulator {
  private static final ArrayOfStringsSerDe ITEMS = new ArrayOfStringsSerDe();

  private final Keys keys;
  private final ValueOrder order;
  private final long limit;
  private final ItemsSketch<String> sketch;
  private long longest;

  /** It counts exactly while it has seen at most {@code capacity} different values. */
  FrequentValues(Keys keys, ValueOrder order, long limit, int capacity) {
    this.keys = keys;
    this.order = order;
    this.limit = limit;
    // Its map has a power of two of places, and is filled to three quarters.
    sketch = new ItemsSketch<>(Integer.highestOneBit(capacity * 4 / 3 + 4) * 2);
  }

  @Override
  public void add(Object value) {
    byte[] key = keys.encode(new Object[] {value});
    longest = Math.max(longest, key.length);
    sketch.update(Texts.raw(key));
  }

  @Override
  public Object save() {
    return sketch.toByteArray(ITEMS);
  }

  @Override
  public void merge(Object saved) {
    ItemsSketch<String> other = ItemsSketch.getInstance(Memory.wrap((byte[]) saved), ITEMS);
    longest = Math.max(longest, ((byte[]) saved).length / Math.max(1, other.getNumActiveItems()));
    sketch.merge(other);
  }

  @Override
  public Object result() {
    return Arrays.stream(sketch.getFrequentItems(ErrorType.NO_FALSE_NEGATIVES))
        .map(item -> new Object[] {item.getLowerBound(), Keys.decode(item.getItem())[0]})
        .sorted(
            Comparator.<Object[]>comparingLong(pair -> -(Long) pair[0])
                .thenComparing(pair -> pair[1], order))
        .limit(limit)
        .toArray();
  }

  @Override
  public long weight() {
    return 256 + sketch.getNumActiveItems() * (80 + longest);
  }
}
