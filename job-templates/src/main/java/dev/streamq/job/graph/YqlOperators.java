package dev.streamq.job.graph;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.config.ReadSettings;
import dev.streamq.connector.source.TopicSource;
import dev.streamq.connector.source.time.EventTime;
import dev.streamq.job.options.FlinkKeys;
import dev.streamq.job.state.replay.Replay;
import dev.streamq.runtime.row.RowInformation;
import dev.streamq.runtime.step.LimitFunction;
import dev.streamq.runtime.step.LimitWatch;
import dev.streamq.runtime.step.MessageRows;
import dev.streamq.runtime.step.Stage;
import dev.streamq.runtime.step.StepOperator;
import dev.streamq.runtime.step.Task;
import dev.streamq.runtime.step.WantedPartitions;
import dev.streamq.runtime.step.join.JoinOperator;
import dev.streamq.runtime.step.write.RowMessages;
import dev.streamq.runtime.step.write.RowsForTable;
import dev.streamq.runtime.table.KafkaTable;
import dev.streamq.runtime.table.TableMessages;
import dev.streamq.runtime.table.Tables;
import dev.streamq.runtime.window.Cut;
import dev.streamq.runtime.window.RowBatcher;
import dev.streamq.runtime.window.WindowMark;
import dev.streamq.runtime.window.WindowMemory;
import dev.streamq.runtime.window.WindowOperator;
import dev.streamq.runtime.window.WindowRole;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.PlanVisitor;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.plan.TopicRead;
import dev.streamq.yql.plan.TopicWrite;
import dev.streamq.yql.plan.YqlPlan;
import dev.streamq.yql.value.row.Row;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/** Turns a YQL plan into DataStream operators. */
final class YqlOperators {
  /** Stateless nodes that follow one another on a stream, and have no operator yet. */
  private record Line(DataStream<Row> start, List<Stage> stages) {
    Line then(Stage stage) {
      return new Line(start, Stream.concat(stages.stream(), Stream.of(stage)).toList());
    }
  }

  private final StreamExecutionEnvironment env;
  private final JobSpec spec;
  private final JobBindings bindings;
  private final ClassLoader classLoader;
  private final List<YqlPlan.Node> nodes;
  private final List<Task> tasks;
  private final BitSet feedingWindows;
  private final Map<Integer, WindowRole> roles;
  private final Map<Integer, Line> lines = new HashMap<>();
  private final List<Transformation<?>> sinks = new ArrayList<>();

  YqlOperators(
      StreamExecutionEnvironment env, JobSpec spec, JobBindings bindings, ClassLoader classLoader) {
    this.env = env;
    this.spec = spec;
    this.bindings = bindings;
    this.classLoader = classLoader;
    this.nodes = ((YqlPlan) spec.plan().body()).nodes();
    this.tasks = Task.of(spec.plan(), InstantSource.system(), bindings.secrets()::reveal);
    this.feedingWindows = ((YqlPlan) spec.plan().body()).feedingWindows();
    this.roles = WindowRole.allOf(spec.plan());
  }

  /** Returns the sinks. */
  List<Transformation<?>> translate() {
    for (int i = 0; i < nodes.size(); i++) {
      int node = i;
      YqlPlan.tablesAskedBy(tasks.get(node).operation())
          .forEach(table -> Tables.checkLookup(table, List.of(), classLoader));
      tasks
          .get(node)
          .operation()
          .accept(new Translation(node))
          .ifPresent(line -> lines.put(node, consumersOf(node) == 1 ? line : lineOn(run(line))));
    }
    return sinks;
  }

  /** Adds the operators of one node, and gives its rows. A write has none. */
  private final class Translation implements PlanVisitor<Optional<Line>> {
    private final int node;
    private final Stage stage;

    Translation(int node) {
      this.node = node;
      this.stage = new Stage(tasks.get(node), feedingWindows.get(node), null);
    }

    @Override
    public Optional<Line> scan(Operation.Scan scan) {
      return Optional.of(lineOn(read(node, scan)).then(stage));
    }

    @Override
    public Optional<Line> tableRows(Operation.TableRows tableRows) {
      throw onlyInPreviews();
    }

    @Override
    public Optional<Line> oneRow(Operation.OneRow oneRow) {
      throw onlyInPreviews();
    }

    @Override
    public Optional<Line> filter(Operation.Filter filter) {
      return stateless();
    }

    @Override
    public Optional<Line> project(Operation.Project project) {
      return stateless();
    }

    @Override
    public Optional<Line> flatten(Operation.Flatten flatten) {
      return stateless();
    }

    @Override
    public Optional<Line> union(Operation.Union union) {
      return Optional.of(input(node));
    }

    @Override
    public Optional<Line> limit(Operation.Limit limit) {
      String uid = requireNonNull(nodes.get(node).uid());
      return Optional.of(
          lineOn(
              run(input(node))
                  .filter(
                      new LimitFunction(
                          spec.jobId(),
                          node,
                          limit.count(),
                          bindings.handover().passedBy(uid),
                          bindings.purpose().warmsUp()))
                  .name("Limit")
                  .uid(uid)));
    }

    @Override
    public Optional<Line> total(Operation.Total total) {
      throw onlyInPreviews();
    }

    @Override
    public Optional<Line> join(Operation.Join join) {
      if (join.table() != null && join.lookup() != null) {
        Tables.checkLookup(join.table(), join.lookup().columns(), classLoader);
      }
      return rowsOf(
          run(input(node))
              .transform(
                  "Join " + join.tableName(),
                  RowInformation.INSTANCE,
                  new JoinOperator(stage, bindings.rejector())));
    }

    @Override
    public Optional<Line> window(Operation.Window window) {
      WindowMemory memory =
          new WindowMemory(
              env.getConfiguration().get(FlinkKeys.WINDOW_CACHE).getBytes(),
              env.getConfiguration()
                  .getOptional(FlinkKeys.MAX_KEY_SIZE)
                  .map(MemorySize::getBytes)
                  .orElse(null));
      Replay replay = bindings.handover().replay();
      WindowMark mark =
          new WindowMark(
              requireNonNull(roles.get(node)),
              replay == null ? Cut.NONE : replay.cutOfWindow(node));
      return rowsOf(
          run(input(node).then(stage))
              .transform("Batches", RowBatcher.BATCHES, new RowBatcher(window))
              .keyBy(batch -> batch.f0, BasicTypeInfo.STRING_TYPE_INFO)
              .transform(
                  "Window",
                  RowInformation.INSTANCE,
                  new WindowOperator(
                      window,
                      mark,
                      bindings.rejector(),
                      memory,
                      spec.options().lateRows(),
                      replay != null))
              .uid(spec.lineage().storedUidOf(requireNonNull(nodes.get(node).uid()))));
    }

    @Override
    public Optional<Line> writeTopic(Operation.WriteTopic write) {
      sinks.add(bindings.purpose().warmsUp() ? muted() : toTopic(node, write).getTransformation());
      return Optional.empty();
    }

    @Override
    public Optional<Line> writeTable(Operation.WriteTable write) {
      sinks.add(bindings.purpose().warmsUp() ? muted() : toTable(node, write));
      return Optional.empty();
    }

    private Transformation<?> muted() {
      return ResultSinks.discard(run(input(node))).getTransformation();
    }

    private Optional<Line> stateless() {
      return Optional.of(input(node).then(stage));
    }

    private Optional<Line> rowsOf(SingleOutputStreamOperator<Row> operator) {
      return Optional.of(lineOn(bindings.rejecting(operator)));
    }

    private IllegalArgumentException onlyInPreviews() {
      return new IllegalArgumentException("A streaming query reads only topics.");
    }
  }

  private long consumersOf(int node) {
    return nodes.stream()
        .flatMap(other -> other.inputs().stream())
        .filter(input -> input == node)
        .count();
  }

  private static Line lineOn(DataStream<Row> stream) {
    return new Line(stream, List.of());
  }

  private Line input(int node) {
    List<Line> inputs =
        nodes.get(node).inputs().stream().map(input -> requireNonNull(lines.get(input))).toList();
    return inputs.size() == 1
        ? inputs.get(0)
        : lineOn(inputs.stream().map(this::run).reduce(YqlOperators::union).orElseThrow());
  }

  /**
   * Adds one operator that runs all stages of the line. An operator for each stage would need its
   * own buffers and thread for rejections.
   */
  private DataStream<Row> run(Line line) {
    if (line.stages().isEmpty()) {
      return line.start();
    }
    return bindings.rejecting(
        line.start()
            .transform(
                "Steps",
                RowInformation.INSTANCE,
                new StepOperator(line.stages(), bindings.rejector())));
  }

  @SuppressWarnings("unchecked") // Flink's method takes an array of streams.
  static <T> DataStream<T> union(DataStream<T> one, DataStream<T> other) {
    return one.union(other);
  }

  private DataStream<Row> read(int node, Operation.Scan scan) {
    YqlPlan body = (YqlPlan) spec.plan().body();
    int index = spec.plan().indexOfRead(nodes.get(node));
    TopicRead read = spec.plan().reads().get(index);
    Map<String, String> properties = bindings.clientProperties(read.cluster());
    StoredTable stored = scan.decoding().table();
    TableMessages table = stored == null ? null : TableMessages.of(stored, properties, classLoader);
    MessageRows decoder =
        new MessageRows(
                tasks.get(node),
                spec.plan().firstInputOf(index),
                new MessageRows.Bounds(
                    WantedPartitions.of(body, node),
                    bindings.purpose().warmsUp() ? null : LimitWatch.of(spec.jobId(), body, node)),
                table,
                bindings.registry(read.cluster(), scan.decoding().needsRegistry()))
            .leavingInPlace();
    TopicSource<Row> source =
        new TopicSource<>(
            bindings.bindRead(
                index,
                table == null ? ReadSettings.of(read.topics(), properties) : table.declared()),
            decoder);
    EventTime<Row> time =
        Clocks.eventTime(
            body,
            node,
            spec.options(),
            env.getConfiguration().get(FlinkKeys.MAX_LEAD),
            spec.jobId());
    if (time != null) {
      source = source.withEventTime(time);
    }
    return bindings.redriving(
        env.fromSource(source, WatermarkStrategy.noWatermarks(), String.join(", ", read.topics()))
            .uid(read.uid()),
        read.uid(),
        decoder,
        null);
  }

  private DataStreamSink<Row> toTopic(int node, Operation.WriteTopic operation) {
    TopicWrite write = spec.plan().writes().get(operation.write());
    String topic = write.topics().get(0);
    Stage message =
        new Stage(
            tasks.get(node),
            false,
            new Stage.Target(
                topic,
                bindings.clientProperties(write.cluster()),
                bindings.registry(write.cluster(), operation.schemas().findAny().isPresent())));
    return run(input(node).then(message))
        .sinkTo(bindings.sink(new RowMessages(), operation.write()))
        .name(topic)
        .uid(bindings.sinkUid(operation.write()));
  }

  private Transformation<?> toTable(int node, Operation.WriteTable operation) {
    StoredTable table = operation.table();
    DataStream<Row> rows = run(input(node));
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
    Integer write = operation.write();
    String uid = write == null ? requireNonNull(nodes.get(node).uid()) : bindings.sinkUid(write);

    Map<String, String> options =
        write == null
            ? table.options()
            : new KafkaTable(table.options())
                .forWriting(
                    bindings.clientProperties(spec.plan().writes().get(write).cluster()),
                    bindings.transactionalIdPrefix(write).orElse(null));
    boolean withHeaders =
        write != null
            && roles.keySet().stream()
                .anyMatch(((YqlPlan) spec.plan().body()).upstreamOf(node)::get);
    DataStream<RowData> converted =
        bindings.rejecting(
            rows.process(
                    new RowsForTable(tasks.get(node), bindings.rejector(), withHeaders),
                    Tables.typeInformation(table, withHeaders))
                .name("To " + table.name()));
    return Tables.write(converted, table, options, uid, classLoader).getTransformation();
  }
}
