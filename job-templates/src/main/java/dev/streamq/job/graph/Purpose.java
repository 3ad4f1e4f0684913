package dev.streamq.job.graph;

/** What a job is for. */
enum Purpose {
  /** A warm-up while the job before still runs. */
  WARM_UP,
  /** The warm-up to the last snapshot of the job before. */
  LAST_WARM_UP,
  /** The first job that writes after a warm-up. */
  CUT_OVER,
  RUN;

  boolean warmsUp() {
    return this == WARM_UP || this == LAST_WARM_UP;
  }
}
