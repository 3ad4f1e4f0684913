package dev.streamq.runtime.table;

import dev.streamq.connector.table.ReadHook;
import dev.streamq.connector.table.TopicTableFactory;
import dev.streamq.runtime.table.format.TableFormats;
import dev.streamq.runtime.table.jdbc.JdbcWrites;
import dev.streamq.runtime.table.jdbc.StockJdbcSink;
import dev.streamq.yql.plan.StoredTable;
import java.util.Map;
import org.apache.flink.streaming.connectors.kafka.table.KafkaDynamicTableFactory;
import org.apache.flink.streaming.connectors.kafka.table.UpsertKafkaDynamicTableFactory;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.jspecify.annotations.Nullable;

/**
 * Makes a table's sink. Those on Kafka and in databases write with our own code, which can reject a
 * single row.
 */
public final class StockSinks {
  /**
   * Asks a factory for the sink, with these options. Without a factory, the options name the
   * connector.
   */
  @FunctionalInterface
  public interface Maker {
    DynamicTableSink make(@Nullable DynamicTableSinkFactory factory, Map<String, String> options);
  }

  private StockSinks() {}

  public static boolean isJdbc(Map<String, String> options) {
    return "jdbc".equals(options.get(FactoryUtil.CONNECTOR.key()));
  }

  /** Throws unless the connector takes the table's options. It connects to nothing. */
  public static DynamicTableSink of(StoredTable table, Maker maker, ClassLoader classLoader) {
    Map<String, String> options = table.options();
    KafkaTable kafka = KafkaTable.of(options).orElse(null);
    if (kafka == null) {
      DynamicTableSink stock = maker.make(null, options);
      return isJdbc(options)
          ? new StockJdbcSink(
              stock,
              Tables.seesJdbcConnector() && JdbcWrites.canWrite(table, classLoader) ? table : null)
          : stock;
    }
    TopicTableFactory own = new TopicTableFactory(ReadHook.NONE, TableFormats.INSTANCE);
    if (!kafka.isStock()) {
      return maker.make(own, options);
    }
    // The shaded jars do not register their copy of Flink's connector as a service.
    return new StockKafkaSink(
        maker.make(
            kafka.isUpsertKafka()
                ? new UpsertKafkaDynamicTableFactory()
                : new KafkaDynamicTableFactory(),
            kafka.withStockFormats()),
        maker.make(own, kafka.forOwnSink()));
  }
}
