package dev.streamq.yql.plan;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.streamq.yql.value.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one node of a YQL plan does with the rows of its inputs. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "does")
@JsonSubTypes({
  @JsonSubTypes.Type(value = Operation.Scan.class, name = "scan"),
  @JsonSubTypes.Type(value = Operation.TableRows.class, name = "table-rows"),
  @JsonSubTypes.Type(value = Operation.OneRow.class, name = "one-row"),
  @JsonSubTypes.Type(value = Operation.Filter.class, name = "filter"),
  @JsonSubTypes.Type(value = Operation.Project.class, name = "project"),
  @JsonSubTypes.Type(value = Operation.Flatten.class, name = "flatten"),
  @JsonSubTypes.Type(value = Operation.Union.class, name = "union"),
  @JsonSubTypes.Type(value = Operation.Limit.class, name = "limit"),
  @JsonSubTypes.Type(value = Operation.Total.class, name = "total"),
  @JsonSubTypes.Type(value = Operation.Join.class, name = "join"),
  @JsonSubTypes.Type(value = Operation.Window.class, name = "window"),
  @JsonSubTypes.Type(value = Operation.WriteTopic.class, name = "write-topic"),
  @JsonSubTypes.Type(value = Operation.WriteTable.class, name = "write-table")
})
public sealed interface Operation {
  <R> R accept(PlanVisitor<R> visitor);

  /** All that it computes. */
  default Stream<Expression> expressions() {
    return Stream.empty();
  }

  /**
   * Decodes the messages of the read that has the node's uid.
   *
   * @param time each row's event time; null if the scan feeds no window. It is a List if a FLATTEN
   *     makes rows with times of their own, and the latest of them is then the row's.
   */
  record Scan(Decoding decoding, @Nullable Expression time, long idleTimeoutMillis)
      implements Operation {
    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
      return visitor.scan(this);
    }

    @Override
    public Stream<Expression> expressions() {
      return Stream.ofNullable(time);
    }

    Scan asWritten() {
      return new Scan(decoding.asWritten(), time, idleTimeoutMillis);
    }
  }

  /**
   * Either {@code format} is given, or the {@code table} whose own format applies.
   *
   * @param schema a Struct of the declared columns. A key may be of any type
   * @param times the options that say how times are written; null if there are none
   * @param subject null unless a schema registry has one for the topic
   * @param key null if the key is left as bytes
   */
  record Decoding(
      Type schema,
      @Nullable MessageFormat format,
      @Nullable StoredTable table,
      String delimiter,
      boolean skipsUndecodable,
      @Nullable Map<String, String> times,
      @Nullable InputSchemas subject,
      @Nullable Decoding key) {
    public static final String KEY = "__key";
    public static final String OPERATION = "__op";
    public static final String BEFORE = "__before";

    public static Decoding of(Type schema, MessageFormat format) {
      return new Decoding(schema, format, null, ",", false, null, null, null);
    }

    public static Decoding of(Type schema, StoredTable table) {
      return new Decoding(schema, null, table, "", false, null, null, null);
    }

    /** Without the versions of its subjects, which grow while the query stays the same. */
    Decoding asWritten() {
      return new Decoding(
          schema,
          format,
          table,
          delimiter,
          skipsUndecodable,
          times,
          null,
          key == null ? null : key.asWritten());
    }

    public boolean needsRegistry() {
      return (format != null && format.registered() != null)
          || (key != null && key.needsRegistry());
    }

    /**
     * A Struct of all that a row holds: the declared columns, then those of a change, then a
     * decoded key.
     */
    public Type columns() {
      List<String> names = new ArrayList<>(schema.names());
      List<Type> types = new ArrayList<>(schema.items());
      if (format != null && format.isChange()) {
        names.addAll(List.of(OPERATION, BEFORE));
        types.addAll(List.of(Type.UTF8, schema.withOptional(true)));
      }
      if (key != null) {
        names.add(KEY);
        types.add(key.schema().withOptional(true));
      }
      return Type.struct(names, types);
    }
  }

  /** All rows of a database table. Outside a join it occurs only in previews. */
  record TableRows(StoredTable table) implements Operation {
    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
      return visitor.tableRows(this);
    }
  }

  /** The input of a SELECT without FROM, in a preview. */
  record OneRow() implements Operation {
    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
      return visitor.oneRow(this);
    }
  }

  /** Keeps the rows for which the condition is true. */
  record Filter(Expression condition) implements Operation {
    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
      return visitor.filter(this);
    }

    @Override
    public Stream<Expression> expressions() {
      return Stream.of(condition);
    }
  }

  /** {@code names} are only for errors. */
  record Project(List<Expression> values, List<String> names) implements Operation {
    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
      return visitor.project(this);
    }

    @Override
    public Stream<Expression> expressions() {
      return values.stream();
    }
  }

  /** A row for each item of the list, which is appended to the input's {@code width} columns. */
  record Flatten(Expression list, int width) implements Operation {
    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
      return visitor.flatten(this);
    }

    @Override
    public Stream<Expression> expressions() {
      return Stream.of(list);
    }
  }

  /** All rows of all inputs. */
  record Union() implements Operation {
    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
      return visitor.union(this);
    }
  }

  /**
   * One row with the aggregates of all rows, which have an end: a table's, or those of a preview.
   */
  record Total(List<Aggregate> aggregates) implements Operation {
    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
      return visitor.total(this);
    }

    @Override
    public Stream<Expression> expressions() {
      return aggregates.stream().map(Aggregate::input);
    }
  }

  /** The first {@code count} rows. No window follows it. */
  record Limit(int count) implements Operation {
    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
      return visitor.limit(this);
    }
  }

  /**
   * Appends the columns of a table's matching rows to the input's {@code width} columns.
   *
   * @param table null if the body itself gives the rows. The steps then make them from one empty
   *     row.
   * @param steps filters and projections that the table's rows go through first
   * @param tableKeys computed from a row that has been through the steps
   * @param any whether one match is enough
   * @param lookup the streamlookup hint, or null if the JOIN has none
   */
  record Join(
      JoinKind kind,
      int width,
      @Nullable StoredTable table,
      List<Operation> steps,
      int tableWidth,
      List<Expression> keys,
      List<Expression> tableKeys,
      boolean any,
      @Nullable Lookup lookup)
      implements Operation {
    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
      return visitor.join(this);
    }

    @Override
    public Stream<Expression> expressions() {
      return Stream.of(
              keys.stream(), tableKeys.stream(), steps.stream().flatMap(Operation::expressions))
          .flatMap(part -> part);
    }

    public String tableName() {
      return table == null ? "AS_TABLE" : table.name();
    }

    /** Whether the keys are Lists, whose items are sought one by one. */
    public boolean seeksItems() {
      return lookup != null && lookup.multiGet();
    }
  }

  /** Plans store these names. SEMI and ONLY append nothing. */
  enum JoinKind {
    INNER,
    LEFT,
    SEMI,
    ONLY
  }

  /**
   * The streamlookup hint.
   *
   * @param columns for each key, the index of the table's column
   * @param multiGet whether each key is a List, and each appended column a List of the items'
   *     matches
   */
  record Lookup(
      List<Integer> columns,
      long ttlSeconds,
      long maxCachedRows,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean multiGet) {}

  /**
   * Groups rows by keys and by the time that they carry. Its rows hold the keys, the window's start
   * and end, and the aggregates. Times are in milliseconds.
   *
   * @param granularity the watermark, less the delay, is rounded down to a multiple of this
   * @param zone the time zone on whose clock the hops are counted; null for UTC
   * @param time null if the rows carry the time by which they are grouped
   */
  record Window(
      List<Expression> keys,
      List<Aggregate> aggregates,
      long hop,
      long length,
      long delay,
      long granularity,
      @Nullable String zone,
      @Nullable OwnTime time)
      implements Operation {
    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
      return visitor.window(this);
    }

    public Window with(List<Expression> otherKeys, List<Aggregate> otherAggregates) {
      return new Window(otherKeys, otherAggregates, hop, length, delay, granularity, zone, time);
    }

    public Window with(@Nullable OwnTime otherTime) {
      return new Window(keys, aggregates, hop, length, delay, granularity, zone, otherTime);
    }

    @Override
    public Stream<Expression> expressions() {
      return Stream.of(
              keys.stream(),
              aggregates.stream().map(Aggregate::input),
              Stream.ofNullable(time).map(OwnTime::value))
          .flatMap(part -> part);
    }

    /** As {@link OwnTime#shift}. */
    public long shift() {
      return time == null ? 0 : time.shift();
    }

    /** The column of the first aggregate. */
    public int firstAggregate() {
      return keys.size() + 2;
    }
  }

  /**
   * Writes a message for each row. If {@code key} or {@code headers} is null, that part is copied
   * from the message that the row was read from. A key or value is bytes, unless it has a schema.
   *
   * @param timestamp null for the time of writing
   */
  record WriteTopic(
      int write,
      Expression value,
      @Nullable Expression key,
      @Nullable Expression headers,
      @Nullable Expression timestamp,
      @Nullable OutputSchema valueSchema,
      @Nullable OutputSchema keySchema)
      implements Operation {
    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
      return visitor.writeTopic(this);
    }

    @Override
    public Stream<Expression> expressions() {
      return Stream.of(value, key, headers, timestamp).filter(Objects::nonNull);
    }

    public Stream<OutputSchema> schemas() {
      return Stream.concat(Stream.ofNullable(valueSchema), Stream.ofNullable(keySchema));
    }
  }

  /**
   * Its input's columns are those of {@code table}, and have these {@code types}.
   *
   * @param write the index among the plan's writes, if the table is on Kafka
   */
  record WriteTable(StoredTable table, List<Type> types, @Nullable Integer write)
      implements Operation {
    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
      return visitor.writeTable(this);
    }
  }
}
