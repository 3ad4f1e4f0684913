package dev.streamq.bench.speed;

/** What a workload computes. */
enum Shape {
  /** Every message, as bytes. */
  COPY,
  /** Three fields of the bids on one auction in a hundred. */
  FILTER,
  /** Every bid, with a converted price. */
  RESHAPE,
  /** The number and the sum of each auction's bids, in windows that hop by 5 s. */
  HOP,
  /** A nested field and a long text of the bids on one auction in ten. */
  EXTRACT,
  /** The first of every two bids of a partition, found by a key that they share. */
  DEDUPLICATE,
  /** Each bid with the others on its auction in the half second up to it. */
  INTERVAL_JOIN
}
