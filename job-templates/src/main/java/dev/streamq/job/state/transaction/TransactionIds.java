package dev.streamq.job.state.transaction;

/**
 * The transactional ids of one generation of a query. They start with {@code streamq-<query
 * id>-<generation>-<write>}, and the sink adds the rest.
 */
public record TransactionIds(String queryId, int generation) {
  public String prefix(int write) {
    return stem() + write;
  }

  boolean includes(String transactionalId) {
    return transactionalId.startsWith(stem());
  }

  private String stem() {
    return "streamq-" + queryId + "-" + generation + "-";
  }
}
