package dev.streamq.runtime.table.memory;

import dev.streamq.runtime.row.SerializableJson;
import dev.streamq.runtime.table.Tables;
import dev.streamq.yql.plan.StoredTable;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.functions.LookupFunction;

/**
 * The connector of the tables of a {@link MemoryDatabase}. They can be written, and their rows
 * looked up.
 */
public final class MemoryTableFactory
    implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  @Override
  public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
    return new Source(stored(context));
  }

  @Override
  public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
    return new Target(stored(context));
  }

  private static SerializableJson<StoredTable> stored(DynamicTableFactory.Context context) {
    return SerializableJson.of(
        Tables.stored(
            context.getObjectIdentifier(),
            context.getCatalogTable().getResolvedSchema(),
            context.getCatalogTable().getOptions()),
        StoredTable.class);
  }

  @Override
  public String factoryIdentifier() {
    return MemoryDatabase.CONNECTOR;
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  private record Source(SerializableJson<StoredTable> table) implements LookupTableSource {
    @Override
    public LookupTableSource.LookupRuntimeProvider getLookupRuntimeProvider(
        LookupTableSource.LookupContext context) {
      return LookupFunctionProvider.of(
          new Lookup(table, Stream.of(context.getKeys()).map(path -> path[0]).toList()));
    }

    @Override
    public DynamicTableSource copy() {
      return this;
    }

    @Override
    public String asSummaryString() {
      return MemoryDatabase.CONNECTOR;
    }
  }

  /** Public, because Flink's generated code calls it. */
  public static final class Lookup extends LookupFunction {
    private static final long serialVersionUID = 1L;
    private final SerializableJson<StoredTable> table;
    private final List<Integer> columns;

    Lookup(SerializableJson<StoredTable> table, List<Integer> columns) {
      this.table = table;
      this.columns = columns;
    }

    @Override
    public Collection<RowData> lookup(RowData key) {
      return MemoryDatabase.tableOf(table.get()).find(columns, key);
    }
  }

  private record Target(SerializableJson<StoredTable> table)
      implements DynamicTableSink, Sink<RowData> {
    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
      return table.get().primaryKey().isEmpty()
          ? ChangelogMode.insertOnly()
          : ChangelogMode.upsert();
    }

    @Override
    public DynamicTableSink.SinkRuntimeProvider getSinkRuntimeProvider(
        DynamicTableSink.Context context) {
      return SinkV2Provider.of(this);
    }

    @Override
    public SinkWriter<RowData> createWriter(WriterInitContext context) {
      MemoryTable rows = MemoryDatabase.tableOf(table.get());
      return new SinkWriter<>() {
        @Override
        public void write(RowData row, SinkWriter.Context unused) {
          rows.write(row);
        }

        @Override
        public void flush(boolean endOfInput) {}

        @Override
        public void close() {}
      };
    }

    @Override
    public DynamicTableSink copy() {
      return this;
    }

    @Override
    public String asSummaryString() {
      return MemoryDatabase.CONNECTOR;
    }
  }
}
