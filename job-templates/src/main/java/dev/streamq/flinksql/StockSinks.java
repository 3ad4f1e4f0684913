package dev.streamq.flinksql;

import java.util.Map;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.factories.FactoryUtil;

/** Makes the sinks of Flink's own connectors safe to fail. */
public final class StockSinks {
  private StockSinks() {}

  public static boolean isJdbc(Map<String, String> options) {
    return "jdbc".equals(options.get(FactoryUtil.CONNECTOR.key()));
  }

  /** {@code options} are those of the sink's table. */
  public static DynamicTableSink guard(DynamicTableSink sink, Map<String, String> options) {
    if (KafkaTable.of(options).filter(KafkaTable::isStock).isPresent()) {
      return new StockKafkaSink(sink);
    }
    return isJdbc(options) ? new StockJdbcSink(sink) : sink;
  }
}
