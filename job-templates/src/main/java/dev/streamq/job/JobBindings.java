package dev.streamq.job;

import dev.streamq.connector.config.ReadSettings;
import dev.streamq.plan.DataSources;
import dev.streamq.plan.KafkaCluster;
import dev.streamq.plan.TopicBindings;
import java.util.Map;
import java.util.Optional;

/** Binds one job's reads and writes. */
record JobBindings(JobSpec spec, DataSources sources, StartOffsets start) implements TopicBindings {
  @Override
  public Map<String, String> clientProperties(KafkaCluster cluster) {
    return sources.clientProperties(cluster);
  }

  @Override
  public ReadSettings bindRead(int read, ReadSettings declared) {
    return start
        .apply(spec.plan().reads().get(read), declared)
        .withAwaitFirstCheckpoint(!spec.plan().checkpointsDisabled());
  }

  @Override
  public Optional<String> transactionalIdPrefix(int write) {
    return spec.plan().writes().get(write).isExactlyOnce(spec.options())
        ? Optional.of(spec.transactionIds().prefix(write))
        : Optional.empty();
  }
}
