package dev.streamq.connector.transaction;

import dev.streamq.connector.admin.BrokerException;
import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.config.ClientProperties;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks up, commits and aborts transactions on one Kafka cluster. */
public final class TransactionAdmin implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TransactionAdmin.class);

  /** What has become of a transaction. */
  public enum Outcome {
    OPEN,
    COMMITTED,
    ABORTED,
    /** The cluster has forgotten its id, or never had it. */
    UNKNOWN
  }

  private final Map<String, String> properties;
  private final TopicAdmin admin;

  public TransactionAdmin(Map<String, String> properties) {
    this.properties = properties;
    this.admin = new TopicAdmin(properties);
  }

  /** The answer is true only as long as the id has not been used again. */
  public Outcome outcomeOf(SealedTransaction transaction) {
    return describe(transaction.id())
        .map(now -> outcomeOf(transaction, now))
        .orElse(Outcome.UNKNOWN);
  }

  private static Outcome outcomeOf(SealedTransaction transaction, TransactionDescription now) {
    boolean same =
        transaction.hasUniqueId()
            || (now.producerId() == transaction.producerId()
                && now.producerEpoch() == transaction.epoch());
    return switch (now.state()) {
      case PREPARE_COMMIT, COMPLETE_COMMIT -> Outcome.COMMITTED;
      case ONGOING -> same ? Outcome.OPEN : Outcome.ABORTED;
      default -> Outcome.ABORTED;
    };
  }

  /** Commits the transaction if it is open, and says how it has ended. */
  public Outcome commit(SealedTransaction transaction) {
    TransactionDescription now = describe(transaction.id()).orElse(null);
    Outcome before = now == null ? Outcome.UNKNOWN : outcomeOf(transaction, now);
    if (now == null || before != Outcome.OPEN) {
      return before;
    }

    Properties config = ClientProperties.producer(properties);
    config.put(
        ProducerConfig.MAX_BLOCK_MS_CONFIG, Long.toString(TopicAdmin.DEFAULT_TIMEOUT.toMillis()));
    KafkaProducer<byte[], byte[]> producer =
        TransactionInternals.resume(
            config, transaction.id(), now.producerId(), (short) now.producerEpoch());
    try {
      producer.commitTransaction();
      return Outcome.COMMITTED;
    } catch (ProducerFencedException
        | InvalidTxnStateException
        | InvalidProducerEpochException
        | InvalidPidMappingException e) {
      Outcome after = outcomeOf(transaction);
      if (after == Outcome.OPEN) {
        throw e;
      }
      LOG.info("Transaction {} ended just before it could be committed", transaction.id(), e);
      return after;
    } finally {
      producer.close(Duration.ZERO);
    }
  }

  /** The states of those of a pool's ids that the cluster knows. */
  public Map<String, TransactionState> states(IdPool pool) {
    Map<String, TransactionState> states = new TreeMap<>();
    for (int index = 0; ; index++) {
      Optional<TransactionDescription> described = describe(pool.id(index));
      if (described.isPresent()) {
        states.put(pool.id(index), described.get().state());
      } else if (index >= pool.size()) {
        return states;
      }
    }
  }

  /** The ids of all open transactions. Kafka silently omits those of a coordinator that is down. */
  public List<String> listOpen() {
    ListTransactionsOptions open =
        new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING));
    return admin.call("", client -> client.listTransactions(open).all()).stream()
        .map(TransactionListing::transactionalId)
        .toList();
  }

  /** Aborts what is open under these ids, and keeps their present producers from writing more. */
  public void fence(Collection<String> ids) {
    if (ids.isEmpty()) {
      return;
    }
    try {
      admin.call("", client -> client.fenceProducers(ids).all());
    } catch (BrokerException e) {
      if (e.getCause() instanceof org.apache.kafka.common.errors.TimeoutException) {
        ids.forEach(id -> requireNotEnding(id, e));
      }
      throw e;
    }
  }

  /** Kafka's client waits for such a transaction, and then reports only that its time is up. */
  private void requireNotEnding(String id, BrokerException timeout) {
    TransactionDescription now = describe(id).orElse(null);
    if (now != null
        && Set.of(TransactionState.PREPARE_COMMIT, TransactionState.PREPARE_ABORT)
            .contains(now.state())) {
      throw new BrokerException(
          "Kafka has yet to finish the transaction "
              + id
              + ", which is in the state "
              + now.state()
              + ". The query waits for that, and loses nothing. Check that all partitions of its output are online. If they are and this lasts, restart broker "
              + now.coordinatorId()
              + ", which coordinates it.",
          timeout.getCause());
    }
  }

  /**
   * Whether the brokers can list and describe transactions, as those of Kafka 3.0 and later can.
   */
  public boolean isSupported() {
    try {
      listOpen();
      return true;
    } catch (BrokerException e) {
      if (e.getCause() instanceof UnsupportedVersionException) {
        return false;
      }
      throw e;
    }
  }

  /** Empty only if the id's coordinator says that it has none of that name. */
  private Optional<TransactionDescription> describe(String id) {
    try {
      return Optional.of(
          admin.call("", client -> client.describeTransactions(List.of(id)).description(id)));
    } catch (BrokerException e) {
      if (e.getCause() instanceof TransactionalIdNotFoundException) {
        return Optional.empty();
      }
      throw e;
    }
  }

  @Override
  public void close() {
    admin.close();
  }
}
