package dev.streamq.connector.sink;

import dev.streamq.connector.failure.FailureException;
import dev.streamq.connector.transaction.SealedTransaction;
import dev.streamq.connector.transaction.TransactionAdmin;
import java.util.Collection;
import java.util.Map;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits one subtask's transactions when a checkpoint is complete, and again when that is
 * restored.
 */
final class MessageCommitter implements Committer<Committable> {
  private static final Logger LOG = LoggerFactory.getLogger(MessageCommitter.class);

  private final Map<String, String> properties;
  private final @Nullable Long settledSnapshot;
  private final String jobId;

  /** {@code settledSnapshot} is as in {@link MessageSink#endJobOnLoss}, or null. */
  MessageCommitter(
      Map<String, String> properties,
      @Nullable Long settledSnapshot,
      CommitterInitContext context) {
    this.properties = properties;
    this.settledSnapshot = settledSnapshot;
    this.jobId = context.getJobInfo().getJobId().toHexString();
  }

  @Override
  public void commit(Collection<Committer.CommitRequest<Committable>> requests) {
    for (Committer.CommitRequest<Committable> request : requests) {
      SealedTransaction transaction = request.getCommittable().transaction();
      if (settledSnapshot != null && transaction.isCoveredBy(settledSnapshot)) {
        request.signalAlreadyCommitted();
        continue;
      }
      KafkaProducer<byte[], byte[]> producer = request.getCommittable().producer();
      boolean byOwnProducer = producer != null && tryToCommit(producer, transaction);
      if (!byOwnProducer) {
        commitWithoutProducer(transaction);
      }
      CommitSignals.send(new CommitSignals.Signal(transaction, byOwnProducer));
    }
  }

  private static boolean tryToCommit(
      KafkaProducer<byte[], byte[]> producer, SealedTransaction transaction) {
    try {
      producer.commitTransaction();
      return true;
    } catch (InterruptException e) {
      throw e;
    } catch (KafkaException | IllegalStateException e) {
      LOG.info(
          "The producer of transaction {} cannot commit it: {}", transaction.id(), e.toString());
      return false;
    }
  }

  private void commitWithoutProducer(SealedTransaction transaction) {
    TransactionAdmin.Outcome outcome;
    try (TransactionAdmin admin = new TransactionAdmin(properties)) {
      outcome = admin.commit(transaction);
    }
    if (outcome == TransactionAdmin.Outcome.COMMITTED) {
      return;
    }
    String problem =
        outcome == TransactionAdmin.Outcome.UNKNOWN
            ? "Kafka no longer knows the transaction "
                + transaction.id()
                + ", which a checkpoint counts as written."
            : "Kafka has aborted the transaction "
                + transaction.id()
                + ", which a checkpoint counts as written. It does so when an outage lasts longer than the transaction timeout.";
    if (settledSnapshot != null) {
      throw FailureException.endingJob(
          jobId, problem + " The query's next job writes that output again.");
    }
    LOG.error("{} Unless it was committed before, its messages are lost.", problem);
  }

  @Override
  public void close() {}
}
