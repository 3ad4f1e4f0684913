package dev.streamq.job;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.config.ReadSettings;
import dev.streamq.connector.sink.TopicSink;
import dev.streamq.connector.source.TopicSource;
import dev.streamq.connector.source.time.EventTime;
import dev.streamq.flinksql.KafkaTable;
import dev.streamq.flow.MessageRows;
import dev.streamq.flow.RowMessages;
import dev.streamq.flow.RowsForTable;
import dev.streamq.flow.StepFunction;
import dev.streamq.flow.Task;
import dev.streamq.plan.FlinkKeys;
import dev.streamq.plan.Operation;
import dev.streamq.plan.StoredTable;
import dev.streamq.plan.TopicBindings;
import dev.streamq.plan.TopicRead;
import dev.streamq.plan.TopicWrite;
import dev.streamq.plan.YqlPlan;
import dev.streamq.row.Row;
import dev.streamq.row.RowInformation;
import dev.streamq.table.TableMessages;
import dev.streamq.table.Tables;
import dev.streamq.window.HopWindows;
import dev.streamq.window.WindowOperator;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Turns a YQL plan into DataStream operators. */
final class YqlOperators {
  private final StreamExecutionEnvironment env;
  private final JobSpec spec;
  private final TopicBindings bindings;
  private final ClassLoader classLoader;
  private final List<YqlPlan.Node> nodes;
  private final List<Task> tasks;
  private final Map<Integer, DataStream<Row>> streams = new HashMap<>();

  YqlOperators(
      StreamExecutionEnvironment env,
      JobSpec spec,
      TopicBindings bindings,
      ClassLoader classLoader) {
    this.env = env;
    this.spec = spec;
    this.bindings = bindings;
    this.classLoader = classLoader;
    this.nodes = ((YqlPlan) spec.plan().body()).nodes();
    this.tasks = Task.of(spec.plan(), Instant.now());
  }

  /** Returns the sinks. */
  List<Transformation<?>> translate() {
    List<Transformation<?>> sinks = new ArrayList<>();
    for (int i = 0; i < nodes.size(); i++) {
      Operation operation = nodes.get(i).operation();
      if (operation instanceof Operation.WriteTopic write) {
        sinks.add(toTopic(i, write).getTransformation());
      } else if (operation instanceof Operation.WriteTable write) {
        sinks.add(toTable(i, write).getTransformation());
      } else {
        streams.put(i, rows(i, operation));
      }
    }
    return sinks;
  }

  private DataStream<Row> input(int node) {
    return nodes.get(node).inputs().stream()
        .map(input -> requireNonNull(streams.get(input)))
        .reduce(YqlOperators::union)
        .orElseThrow();
  }

  @SuppressWarnings("unchecked") // Flink's method takes an array of streams.
  private static DataStream<Row> union(DataStream<Row> one, DataStream<Row> other) {
    return one.union(other);
  }

  private DataStream<Row> rows(int node, Operation operation) {
    if (operation instanceof Operation.Scan scan) {
      return scan(node, scan);
    }
    if (operation instanceof Operation.Union) {
      return input(node);
    }
    if (operation instanceof Operation.Join join) {
      Tables.checkLookup(
          join.table(), join.lookup() == null ? List.of() : join.lookup().columns(), classLoader);
    }
    SingleOutputStreamOperator<Row> stepped =
        input(node).flatMap(new StepFunction(tasks.get(node)), RowInformation.INSTANCE);
    if (!(operation instanceof Operation.Window window)) {
      return stepped.name(operation.getClass().getSimpleName());
    }
    long heap = env.getConfiguration().get(FlinkKeys.WINDOW_CACHE).getBytes();
    return stepped
        .name("Keys")
        .keyBy(HopWindows::keyOf, BasicTypeInfo.STRING_TYPE_INFO)
        .transform(
            "Window",
            RowInformation.INSTANCE,
            new WindowOperator(window, tasks.get(node).topics(), heap))
        .uid(nodes.get(node).uid());
  }

  private DataStream<Row> scan(int node, Operation.Scan scan) {
    int index = spec.plan().indexOfRead(nodes.get(node));
    TopicRead read = spec.plan().reads().get(index);
    Map<String, String> properties = bindings.clientProperties(read.cluster());
    StoredTable stored = scan.decoding().table();
    TableMessages table = stored == null ? null : TableMessages.of(stored, properties, classLoader);
    TopicSource<Row> source =
        new TopicSource<>(
            bindings.bindRead(
                index,
                table == null ? ReadSettings.of(read.topics(), properties) : table.declared()),
            new MessageRows(tasks.get(node), index, table));
    if (scan.time() != null) {
      source =
          source.withEventTime(
              new EventTime<>(
                  MessageRows::millisOf,
                  Clocks.tick(nodes),
                  Duration.ofMillis(scan.idleTimeoutMillis()),
                  spec.options().idleAdvance().orElse(null),
                  env.getConfiguration().get(FlinkKeys.MAX_LEAD),
                  spec.jobId() + "/" + Clocks.group(nodes, node)));
    }
    return env.fromSource(
            source, WatermarkStrategy.noWatermarks(), String.join(", ", read.topics()))
        .uid(read.uid());
  }

  private DataStreamSink<Row> toTopic(int node, Operation.WriteTopic operation) {
    TopicWrite write = spec.plan().writes().get(operation.write());
    String topic = write.topics().get(0);
    TopicSink<Row> sink =
        TopicSink.builder(new RowMessages(tasks.get(node)))
            .properties(bindings.clientProperties(write.cluster()))
            .topic(topic);
    bindings.transactionalIdPrefix(operation.write()).ifPresent(sink::exactlyOnce);
    return input(node).sinkTo(sink.build()).name(topic).uid(uid(operation.write()));
  }

  private String uid(int write) {
    return "write:" + spec.plan().writes().get(write).topics().get(0) + ":" + write;
  }

  private DataStreamSink<?> toTable(int node, Operation.WriteTable operation) {
    StoredTable table = operation.table();
    DataStream<Row> rows = input(node);
    if (env.getParallelism() > 1 && !table.primaryKey().isEmpty()) {
      // One subtask for each key, so that two never wait for each other's locks.
      int[] key = table.primaryKey().stream().mapToInt(table.columns()::indexOf).toArray();
      rows =
          rows.partitionCustom(
              (Partitioner<Integer>) Math::floorMod,
              (KeySelector<Row, Integer>)
                  row ->
                      Arrays.deepHashCode(
                          IntStream.of(key).mapToObj(i -> row.values()[i]).toArray()));
    }
    RowsForTable conversion = new RowsForTable(tasks.get(node));
    Integer write = operation.write();
    if (write == null) {
      return Tables.write(
          rows,
          conversion,
          table,
          table.options(),
          requireNonNull(nodes.get(node).uid()),
          classLoader);
    }
    Map<String, String> options =
        new KafkaTable(table.options())
            .forWriting(
                bindings.clientProperties(spec.plan().writes().get(write).cluster()),
                bindings.transactionalIdPrefix(write).orElse(null));
    return Tables.write(rows, conversion, table, options, uid(write), classLoader);
  }
}
