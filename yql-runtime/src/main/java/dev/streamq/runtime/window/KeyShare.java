package dev.streamq.runtime.window;

import dev.streamq.runtime.window.aggregate.SumTable;
import java.util.function.IntPredicate;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/** The keys whose hashes start with the {@code bits} bits of {@code prefix}. */
record KeyShare(int bits, int prefix) implements IntPredicate {
  static final KeyShare ALL = new KeyShare(0, 0);

  /** So many bits leave a key or two of any key group. */
  private static final int MAX_BITS = 30;

  /** Adds up the keys of a share. */
  @FunctionalInterface
  interface Adder {
    /** Null if the sum is too large. */
    @Nullable SumTable sum(KeyShare share) throws Exception;
  }

  @Override
  public boolean test(int hash) {
    return bits == 0 || hash >>> (Integer.SIZE - bits) == prefix;
  }

  boolean canBeHalved() {
    return bits < MAX_BITS;
  }

  /** Gives the sum of all its keys, in as many parts as are needed to keep each small enough. */
  void sumInParts(Adder adder, ThrowingConsumer<SumTable, Exception> out) throws Exception {
    SumTable total = adder.sum(this);
    if (total == null) {
      new KeyShare(bits + 1, 2 * prefix).sumInParts(adder, out);
      new KeyShare(bits + 1, 2 * prefix + 1).sumInParts(adder, out);
    } else {
      out.accept(total);
    }
  }
}
