package dev.streamq.runtime.table;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.config.ClientProperties;
import dev.streamq.connector.config.ReadSettings;
import dev.streamq.connector.format.MessageDecoder;
import dev.streamq.connector.table.MessageTable;
import dev.streamq.connector.table.ReadHook;
import dev.streamq.connector.table.TopicTableFactory;
import dev.streamq.error.StreamQException;
import dev.streamq.runtime.row.SerializableJson;
import dev.streamq.runtime.table.format.TableFormats;
import dev.streamq.yql.plan.StoredTable;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Decodes the messages of a catalog table on Kafka with the table's own formats. */
public final class TableMessages implements Serializable {
  private static final long serialVersionUID = 1L;

  private final MessageDecoder<RowData> decoder;
  private final SerializableJson<StoredTable> table;
  private final ReadSettings declared;
  private transient @Nullable Function<RowData, @Nullable Object[]> conversion;

  private TableMessages(MessageTable source, StoredTable table) {
    this.decoder = source.decoder(Tables.scanContext());
    this.declared = source.settings();
    this.table = SerializableJson.of(table, StoredTable.class);
  }

  /** For a caller that fetches the messages itself. */
  public static TableMessages of(StoredTable table, ClassLoader classLoader) {
    return of(table, Map.of(ClientProperties.BOOTSTRAP_SERVERS, "unused.invalid:1"), classLoader);
  }

  public static TableMessages of(
      StoredTable table, Map<String, String> clientProperties, ClassLoader classLoader) {
    ScanTableSource source =
        (ScanTableSource)
            Tables.source(
                new TopicTableFactory(ReadHook.NONE, TableFormats.INSTANCE),
                table,
                new KafkaTable(table.options()).forReading(clientProperties),
                classLoader);
    if (!source.getChangelogMode().containsOnly(RowKind.INSERT)) {
      throw StreamQException.invalid(
          "The table "
              + table.name()
              + " holds updates and deletions, and YQL reads only new rows. Write the body in Flink SQL.");
    }
    return new TableMessages((MessageTable) source, table);
  }

  /** The read as the table declares it. */
  public ReadSettings declared() {
    return declared;
  }

  public void open(DeserializationSchema.InitializationContext context, BitSet used)
      throws Exception {
    decoder.open(context);
    conversion = TableValues.fromRow(table.get(), used);
  }

  public boolean readsTombstones() {
    return decoder.readsTombstones();
  }

  public boolean skipsUndecodable() {
    return decoder.skipsUndecodable();
  }

  public void decode(ConsumerRecord<byte[], byte[]> message, Consumer<@Nullable Object[]> out)
      throws IOException {
    List<RowData> rows = new ArrayList<>(1);
    decoder.decode(message, new ListCollector<>(rows));
    rows.forEach(row -> out.accept(requireNonNull(conversion).apply(row)));
  }
}
