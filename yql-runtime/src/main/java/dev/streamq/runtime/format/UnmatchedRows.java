package dev.streamq.runtime.format;

import org.apache.flink.metrics.MetricGroup;

/**
 * Counts a read's rows for as long as no key of a message has matched a declared column. The
 * query's note is made from this.
 */
public final class UnmatchedRows {
  public static final String METRIC = "unmatchedRows";

  /** The metric's value once a key has matched. */
  public static final long MATCHED = -1;

  private volatile long count;

  public UnmatchedRows(MetricGroup metrics) {
    metrics.gauge(METRIC, () -> count);
  }

  public boolean isCounting() {
    return count != MATCHED;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the reader's thread writes.
  public void add(boolean matched) {
    if (isCounting()) {
      count = matched ? MATCHED : count + 1;
    }
  }
}
