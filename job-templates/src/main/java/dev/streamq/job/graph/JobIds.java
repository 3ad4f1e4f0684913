package dev.streamq.job.graph;

import java.security.SecureRandom;
import java.util.HexFormat;

/** A job's id is its query's id followed by a count, so that any job can be traced to its query. */
public final class JobIds {
  private static final int QUERY_ID_DIGITS = 24;
  private static final SecureRandom RANDOM = new SecureRandom();

  private JobIds() {}

  public static String newInstallationId() {
    return HexFormat.of().toHexDigits(RANDOM.nextInt());
  }

  /**
   * The id starts with the installation's id, so that an installation can recognise its own jobs on
   * a shared cluster.
   */
  public static String newQueryId(String installationId) {
    return installationId + HexFormat.of().toHexDigits(RANDOM.nextLong());
  }

  public static String jobId(String queryId, int attempt) {
    return queryId + HexFormat.of().toHexDigits(attempt);
  }

  public static String queryId(String jobId) {
    return jobId.substring(0, QUERY_ID_DIGITS);
  }

  /** Warm-ups are counted downwards from -1. */
  public static String warmUpId(String queryId, int count) {
    return jobId(queryId, -count);
  }

  public static boolean isWarmUp(String jobId) {
    return HexFormat.fromHexDigits(jobId.substring(QUERY_ID_DIGITS)) < 0;
  }
}
