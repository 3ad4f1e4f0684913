package dev.streamq.gateway.registry;

import dev.streamq.job.kafka.DataSource;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.plan.StoredJson;

/** The stored form of a {@link DataSource}. */
public final class DataSourceRecords {
  private static final int VERSION = 3;

  private DataSourceRecords() {}

  public static String write(DataSource source) {
    return StoredJson.writeVersioned(source, VERSION);
  }

  public static DataSource read(String name, String json) {
    return StoredJson.readVersioned(
        json,
        DataSource.class,
        VERSION,
        "the data source " + Quoting.name(name),
        // Before version 3 there were no schema registries.
        (source, version) -> source.withObjectProperty("registry").withObjectProperty("options"));
  }
}
