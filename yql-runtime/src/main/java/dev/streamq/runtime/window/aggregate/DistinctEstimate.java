package dev.streamq.runtime.window.aggregate;

import dev.streamq.yql.value.Keys;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.Union;

/**
 * HLL. The saved form is the sketch's bytes, which carry their version. They hold hashes of the
 * values' stored form.
 */
final class DistinctEstimate implements Accumulator {
  private final Keys keys;
  private final Union sketch;

  DistinctEstimate(Keys keys, int precision) {
    this.keys = keys;
    sketch = new Union(precision);
  }

  @Override
  public void add(Object value) {
    sketch.update(keys.encode(new Object[] {value}));
  }

  @Override
  public Object save() {
    return sketch.getResult().toCompactByteArray();
  }

  @Override
  public void merge(Object saved) {
    sketch.update(HllSketch.heapify((byte[]) saved));
  }

  @Override
  public Object result() {
    return Math.round(sketch.getEstimate());
  }

  @Override
  public long weight() {
    return 128L + sketch.getUpdatableSerializationBytes();
  }
}
