package dev.streamq.runtime.table.memory;

import dev.streamq.error.StreamQException;
import dev.streamq.yql.plan.StoredTable;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.table.factories.FactoryUtil;

/**
 * Holds tables by their names, for the jobs in this JVM whose tables have its {@link #options}. A
 * row is a JSON object.
 */
public final class MemoryDatabase implements AutoCloseable {
  static final String CONNECTOR = "streamq-test";
  private static final String ID = "id";
  private static final Map<String, MemoryDatabase> OPEN = new ConcurrentHashMap<>();

  private final String id = UUID.randomUUID().toString();
  private final Map<String, MemoryTable> tables = new ConcurrentHashMap<>();

  public MemoryDatabase() {
    OPEN.put(id, this);
  }

  public static boolean holds(Map<String, String> options) {
    return CONNECTOR.equals(options.get(FactoryUtil.CONNECTOR.key()));
  }

  /** The rows of a table that has the options of an open database. */
  public static MemoryTable tableOf(StoredTable table) {
    return Optional.ofNullable(OPEN.get(table.options().getOrDefault(ID, "")))
        .orElseThrow(
            () ->
                StreamQException.invalid(
                    "The connector '"
                        + CONNECTOR
                        + "' is only for streamq test, which sets it by itself."))
        .tables
        .computeIfAbsent(table.name(), name -> new MemoryTable(table));
  }

  public Map<String, String> options() {
    return Map.of(FactoryUtil.CONNECTOR.key(), CONNECTOR, ID, id);
  }

  @Override
  public void close() {
    OPEN.remove(id);
  }
}
