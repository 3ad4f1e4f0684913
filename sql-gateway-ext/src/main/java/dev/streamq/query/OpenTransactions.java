package dev.streamq.query;

import dev.streamq.plan.KafkaCluster;
import java.util.List;

/**
 * A job has ended and may have left transactions open. No other job starts until they are settled.
 *
 * @param snapshot the id of the job's last snapshot, which decides the ones to commit
 */
public record OpenTransactions(
    List<KafkaCluster> clusters, int generation, long snapshot, long since, long retryAt) {
  public OpenTransactions withRetryAt(long at) {
    return new OpenTransactions(clusters, generation, snapshot, since, at);
  }
}
