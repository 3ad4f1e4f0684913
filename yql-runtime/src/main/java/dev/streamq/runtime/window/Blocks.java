package dev.streamq.runtime.window;

/**
 * Aligned runs of 8, 64, 512 ... hops, at the levels 1, 2, 3 ... With their sums, a window's result
 * merges a number of parts that grows only with the logarithm of its length.
 */
final class Blocks {
  private static final int BITS = 3;

  private Blocks() {}

  /** Blocks pay only where at least two fit in a window. */
  static int levels(long hopsPerWindow) {
    return Math.max(0, (62 - Long.numberOfLeadingZeros(hopsPerWindow)) / BITS);
  }

  static long length(int level) {
    return 1L << (BITS * level);
  }

  /** The first hop of the block that holds this one. */
  static long start(long hop, int level) {
    return hop & -length(level);
  }
}
