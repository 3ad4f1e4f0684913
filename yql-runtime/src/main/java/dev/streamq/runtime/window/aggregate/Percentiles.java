package dev.streamq.runtime.window.aggregate;

import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Scalars;
import java.util.Arrays;
import org.apache.datasketches.memory.Memory;
import org.apache.datasketches.tdigest.TDigestDouble;
import org.jspecify.annotations.Nullable;

/**
 * PERCENTILE. A few values are kept as they are, since a t-digest takes 11 kB however few it has
 * seen. The saved form is an array of those values, or the digest's bytes, which carry their
 * version.
 */
final class Percentiles implements Accumulator {
  private static final int MOST_KEPT = 512;
  private static final short COMPRESSION = 100;
  private static final long DIGEST_WEIGHT = 11_500;

  private final Kind kind;
  private final Object fractions;
  private double[] kept = {};
  private int count;
  private @Nullable TDigestDouble digest;

  /** {@code fractions} is a Double, or an array of them. */
  Percentiles(Kind kind, Object fractions) {
    this.kind = kind;
    this.fractions = fractions;
  }

  @Override
  public void add(Object value) {
    addReal(Scalars.real(value, kind));
  }

  /** A digest's means would all become NaN with an infinity, and NaN has no rank. */
  private void addReal(double value) {
    if (!Double.isFinite(value)) {
      return;
    }
    if (digest != null || count == MOST_KEPT) {
      digest().update(value);
      return;
    }
    if (count == kept.length) {
      kept = Arrays.copyOf(kept, Math.max(4, 2 * count));
    }
    kept[count++] = value;
  }

  private TDigestDouble digest() {
    if (digest == null) {
      digest = new TDigestDouble(COMPRESSION);
      Arrays.stream(kept, 0, count).forEach(digest::update);
      kept = new double[0];
      count = 0;
    }
    return digest;
  }

  @Override
  public Object save() {
    return digest == null ? Arrays.stream(kept, 0, count).boxed().toArray() : digest.toByteArray();
  }

  @Override
  public void merge(Object saved) {
    if (saved instanceof byte[] bytes) {
      digest().merge(TDigestDouble.heapify(Memory.wrap(bytes)));
    } else {
      for (Object value : (Object[]) saved) {
        addReal((Double) value);
      }
    }
  }

  @Override
  public @Nullable Object result() {
    if (digest == null && count == 0) {
      return null;
    }
    Arrays.sort(kept, 0, count);
    return fractions instanceof Object[] several
        ? Arrays.stream(several).map(this::at).toArray()
        : at(fractions);
  }

  private Object at(Object fraction) {
    double value =
        digest == null ? between((Double) fraction) : digest.getQuantile((Double) fraction);
    return kind.isInterval() ? (Object) Math.round(value) : (Object) value;
  }

  /** As in YDB, each value stands in the middle of its share, and a line joins it to the next. */
  private double between(double fraction) {
    double place = Math.max(0, fraction * count - 0.5);
    int below = (int) place;
    return below + 1 >= count
        ? kept[count - 1]
        : kept[below] + (place - below) * (kept[below + 1] - kept[below]);
  }

  @Override
  public long weight() {
    return digest == null ? 56 + (long) Double.BYTES * kept.length : DIGEST_WEIGHT;
  }
}
