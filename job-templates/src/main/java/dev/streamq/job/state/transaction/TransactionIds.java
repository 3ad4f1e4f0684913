package dev.streamq.job.state.transaction;

/**
 * The transactional ids of one generation of a query. They start with {@code streamq-<query
 * id>-<generation>-<write>}, and the sink adds the rest.
 */
public record TransactionIds(String queryId, int generation) {
  public String prefix(int write) {
    return stem() + write;
  }

  /** Whether it belongs to any generation of that query. */
  public static boolean isOfQuery(String transactionalId, String queryId) {
    return transactionalId.startsWith(stemOf(queryId));
  }

  boolean includes(String transactionalId) {
    return transactionalId.startsWith(stem());
  }

  private String stem() {
    return stemOf(queryId) + generation + "-";
  }

  private static String stemOf(String queryId) {
    return "streamq-" + queryId + "-";
  }
}
