package dev.streamq.job.test;

import dev.streamq.connector.config.ClientProperties;
import dev.streamq.connector.memory.MemoryCluster;
import dev.streamq.job.kafka.DataSource;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.Secrets;
import dev.streamq.runtime.table.KafkaTable;
import dev.streamq.runtime.table.memory.MemoryDatabase;
import dev.streamq.runtime.table.memory.MemoryTable;
import dev.streamq.yql.plan.StoredTable;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.factories.FactoryUtil;
import org.jspecify.annotations.Nullable;

/**
 * The topics, tables and clock of one test. Nothing that runs on its {@link #sources} reaches
 * another process.
 */
final class Sandbox implements AutoCloseable {
  /** Puts the sandbox in the place of every address, and so needs no password. */
  private final class StandIns extends Secrets {
    StandIns() {
      super(null);
    }

    @Override
    public Map<String, String> reveal(Map<String, String> options) {
      if (options.containsKey(FactoryUtil.CONNECTOR.key())) {
        // The formats of schema registries become JSON.
        return KafkaTable.of(options).map(KafkaTable::withStockFormats).orElse(database.options());
      }
      if (!options.containsKey(ClientProperties.BOOTSTRAP_SERVERS)) {
        return options;
      }
      return Map.of(
          ClientProperties.BOOTSTRAP_SERVERS,
          MemoryCluster.at(options).orElseGet(() -> cluster(null)).address());
    }

    @Override
    protected boolean mayChange(String operation) {
      return operation.contains("\"table\"");
    }
  }

  private final Map<Optional<String>, MemoryCluster> clusters = new LinkedHashMap<>();
  private final MemoryDatabase database = new MemoryDatabase();
  private volatile Instant now;

  Sandbox(Instant start) {
    this.now = start;
  }

  InstantSource clock() {
    return () -> now;
  }

  void pass(Duration time) {
    now = clock().instant().plus(time);
  }

  /**
   * {@code source} is null for the default cluster, on which a table with an address of its own is
   * too.
   */
  MemoryCluster cluster(@Nullable String source) {
    return clusters.computeIfAbsent(Optional.ofNullable(source), any -> new MemoryCluster(clock()));
  }

  List<MemoryCluster.Reader> takeReaders() {
    return clusters.values().stream().flatMap(cluster -> cluster.takeReaders().stream()).toList();
  }

  MemoryTable table(StoredTable table) {
    return MemoryDatabase.tableOf(table.withOptions(database.options()));
  }

  DataSources sources() {
    return new DataSources(
        cluster(null).address(),
        name -> Optional.of(new DataSource(name, cluster(name).address(), Map.of())),
        new StandIns());
  }

  @Override
  public void close() {
    clusters.values().forEach(MemoryCluster::close);
    database.close();
  }
}
