package dev.streamq.row;

import java.util.List;
import org.apache.flink.metrics.Counter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts the rows that a window cannot take, and logs where they came from. */
public final class SetAside {
  private static final Logger LOG = LoggerFactory.getLogger(SetAside.class);

  /** After so many, only each doubling of the count is logged. */
  private static final int ALWAYS_LOGGED = 100;

  private final Counter counter;
  private final List<String> topics;

  public SetAside(Counter counter, List<String> topics) {
    this.counter = counter;
    this.topics = topics;
  }

  public void add(Row row, String reason) {
    counter.inc();
    long count = counter.getCount();
    if (count <= ALWAYS_LOGGED || Long.bitCount(count) == 1) {
      LOG.warn(
          "Set aside a row of {}: {}. That makes {}.",
          row.origin().describe(topics),
          reason,
          count);
    }
  }
}
