package dev.streamq.gateway.statement.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamq.gateway.registry.QueryImage;
import dev.streamq.gateway.registry.catalog.CatalogStore;
import dev.streamq.yql.plan.StoredJson;
import java.util.List;
import java.util.Map;

/**
 * What a backup holds apart from its snapshots.
 *
 * @param takenAt in epoch milliseconds
 * @param dataSources the stored form of each, by name
 */
record BackupIndex(
    long takenAt,
    List<Entry> queries,
    Map<String, String> dataSources,
    List<CatalogObject> catalog) {
  private static final int FORMAT_VERSION = 1;

  /**
   * @param checkpointAt in epoch milliseconds; its snapshot is no older
   * @param files the sizes of its snapshot's files by name; empty if it has none
   */
  record Entry(QueryImage image, long checkpointAt, Map<String, Long> files) {}

  record CatalogObject(CatalogStore.Key key, String definition) {}

  static BackupIndex of(byte[] stored) {
    return StoredJson.readVersioned(
        new String(stored, UTF_8), BackupIndex.class, FORMAT_VERSION, "the backup");
  }

  byte[] toBytes() {
    return StoredJson.writeVersioned(this, FORMAT_VERSION).getBytes(UTF_8);
  }
}
