package dev.streamq.reconcile;

import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.query.Query;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Hands waiting statements what the registry does not keep: why a revision was undone, and a
 * dropped query's last offsets.
 */
public final class Outcomes {
  private final Set<Watch> watches = ConcurrentHashMap.newKeySet();

  /** Call this before recording the change. */
  public Watch watch(String queryId) {
    Watch watch = new Watch(queryId);
    watches.add(watch);
    return watch;
  }

  void rejected(Query query, String reason) {
    watchesOf(query)
        .forEach(watch -> watch.rejections.putIfAbsent(query.revision().number(), reason));
  }

  void discarded(Query query, List<PartitionSplit> offsets) {
    watchesOf(query).forEach(watch -> watch.finalOffsets.compareAndSet(null, offsets));
  }

  private Stream<Watch> watchesOf(Query query) {
    return watches.stream().filter(watch -> watch.queryId.equals(query.id()));
  }

  /** One statement's interest in one query. */
  public final class Watch implements AutoCloseable {
    private final String queryId;
    private final Map<Integer, String> rejections = new ConcurrentHashMap<>();
    private final AtomicReference<@Nullable List<PartitionSplit>> finalOffsets =
        new AtomicReference<>();

    private Watch(String queryId) {
      this.queryId = queryId;
    }

    public Optional<String> rejection(int revision) {
      return Optional.ofNullable(rejections.get(revision));
    }

    public Optional<List<PartitionSplit>> finalOffsets() {
      return Optional.ofNullable(finalOffsets.get());
    }

    @Override
    public void close() {
      watches.remove(this);
    }
  }
}
