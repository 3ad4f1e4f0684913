package dev.streamq.runtime.preview;

import dev.streamq.connector.memory.MemoryCluster;
import dev.streamq.connector.sink.MemoryWriter;
import dev.streamq.connector.sink.RefusedMessageException;
import dev.streamq.connector.source.reader.MemoryRead;
import dev.streamq.connector.source.split.SkippedRange;
import dev.streamq.connector.source.time.EventTime;
import dev.streamq.runtime.guard.SinkGuard;
import dev.streamq.runtime.row.NoJobContext;
import dev.streamq.runtime.skip.Rejection;
import dev.streamq.runtime.skip.Rejector;
import dev.streamq.runtime.step.MessageRows;
import dev.streamq.runtime.step.NodeContext;
import dev.streamq.runtime.step.Stage;
import dev.streamq.runtime.step.StepChain;
import dev.streamq.runtime.step.Task;
import dev.streamq.runtime.step.join.Joiner;
import dev.streamq.runtime.step.write.RowMessages;
import dev.streamq.runtime.table.KafkaTable;
import dev.streamq.runtime.table.TableValues;
import dev.streamq.runtime.table.Tables;
import dev.streamq.runtime.table.memory.MemoryDatabase;
import dev.streamq.runtime.window.LateRows;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.plan.TopicRead;
import dev.streamq.yql.plan.TopicWrite;
import dev.streamq.yql.plan.YqlPlan;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.row.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.FunctionUtils;
import org.apache.flink.util.function.FunctionWithException;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs a streaming YQL plan in this thread, on topics and tables in memory. Unlike a {@link
 * LocalRun} it has watermarks, late rows and ON_ERROR. A failure that would end a job comes out of
 * the call that has caused it.
 */
public final class LocalJob implements AutoCloseable {
  /** What the plan leaves open. */
  public interface Bindings {
    /** They must be those of a {@link MemoryCluster}. */
    Map<String, String> clientProperties(KafkaCluster cluster);

    /** Null if the scan at that node has no event time. */
    @Nullable EventTime<Row> eventTime(int node);

    Rejector rejector();

    LateRows lateRows();

    void reject(Rejection rejection);
  }

  /** One node of the plan. It passes its rows on, and the least watermark of its inputs. */
  private static final class Node implements SourceOutput<Row> {
    final List<Node> inputs = new ArrayList<>();
    final List<Node> consumers = new ArrayList<>();
    Consumer<Row> entry = this::emit;
    FunctionWithException<Long, Long, Exception> onWatermark = time -> time;
    long inputWatermark = EventTime.NONE;
    long watermark = EventTime.NONE;

    void emit(Row row) {
      consumers.forEach(consumer -> consumer.entry.accept(row));
    }

    void advance(long time) {
      if (time > inputWatermark) {
        inputWatermark = time;
        watermark = FunctionUtils.uncheckedFunction(onWatermark).apply(time);
        consumers.forEach(
            next ->
                next.advance(
                    next.inputs.stream().mapToLong(input -> input.watermark).min().orElseThrow()));
      }
    }

    @Override
    public void collect(Row row) {
      entry.accept(row);
    }

    @Override
    public void collect(Row row, long timestamp) {
      collect(row);
    }

    @Override
    public void emitWatermark(Watermark mark) {
      advance(mark.getTimestamp());
    }

    @Override
    public void markIdle() {}

    @Override
    public void markActive() {}
  }

  private final QueryPlan plan;
  private final List<YqlPlan.Node> planned;
  private final Bindings bindings;
  private final ClassLoader classLoader;
  private final Map<MemoryRead<Row>, Node> reads = new LinkedHashMap<>();
  private final List<AutoCloseable> opened = new ArrayList<>();

  public LocalJob(QueryPlan plan, Bindings bindings, ClassLoader classLoader) {
    this.plan = plan;
    this.planned = ((YqlPlan) plan.body()).nodes();
    this.bindings = bindings;
    this.classLoader = classLoader;
  }

  /** {@code tasks} are those of the plan's nodes. */
  public void open(List<Task> tasks) throws Exception {
    List<Node> nodes = new ArrayList<>();
    for (int i = 0; i < tasks.size(); i++) {
      Node node = new Node();
      planned.get(i).inputs().stream().map(nodes::get).forEach(node.inputs::add);
      node.inputs.forEach(input -> input.consumers.add(node));
      nodes.add(node);
      open(i, node, tasks.get(i));
    }
  }

  private void open(int index, Node node, Task task) throws Exception {
    Operation operation = task.operation();
    if (operation instanceof Operation.Scan) {
      node.entry = steps(task, null, node::emit);
      reads.put(read(index, task), node);
    } else if (operation instanceof Operation.Join) {
      node.entry = join(task, node::emit);
    } else if (operation instanceof Operation.Window shape) {
      LocalWindow window =
          new LocalWindow(
              shape, bindings.lateRows(), bindings.rejector(), bindings::reject, node::emit);
      node.entry = steps(task, null, ThrowingConsumer.unchecked(window::add));
      node.onWatermark = window::advance;
    } else if (operation instanceof Operation.WriteTopic write) {
      node.entry = toTopic(task, plan.writes().get(write.write()));
    } else if (operation instanceof Operation.WriteTable write) {
      node.entry = toTable(write);
    } else {
      node.entry = steps(task, null, node::emit);
    }
  }

  private Consumer<Row> steps(Task task, Stage.@Nullable Target target, Consumer<Row> out) {
    StepChain chain = new StepChain(bindings.rejector(), out, bindings::reject);
    opened.add(chain);
    chain.open(List.of(new Stage(task, false, target)), classLoader);
    return chain::accept;
  }

  private MemoryRead<Row> read(int node, Task task) throws Exception {
    TopicRead topics = plan.reads().get(plan.indexOfRead(planned.get(node)));
    MessageRows decoder = MessageRows.outsideJob(plan, node, task, null, classLoader);
    MemoryRead<Row> read =
        new MemoryRead<>(
            memoryOf(topics.cluster()), topics.topics(), decoder, bindings.eventTime(node));
    opened.add(read);
    return read;
  }

  private Consumer<Row> join(Task task, Consumer<Row> out) {
    NodeContext context = new NodeContext(task, classLoader, null);
    opened.add(context);
    Joiner joiner =
        new Joiner(
            context,
            task.clock()::millis,
            out,
            (row, failure) -> bindings.reject(bindings.rejector().failed(row, failure)));
    return row -> {
      joiner.add(row);
      joiner.release();
    };
  }

  private Consumer<Row> toTopic(Task task, TopicWrite write) {
    String topic = write.topics().get(0);
    MemoryCluster cluster = memoryOf(write.cluster());
    return steps(
        task,
        new Stage.Target(topic, bindings.clientProperties(write.cluster()), null),
        message -> cluster.append(new RowMessages().encode(topic, message)));
  }

  private Consumer<Row> toTable(Operation.WriteTable write) throws IOException {
    StoredTable table = write.table();
    Function<@Nullable Object[], RowData> conversion =
        TableValues.toRow(Tables.rowType(table), write.types());
    Consumer<RowData> sink;
    if (write.write() == null) {
      sink = MemoryDatabase.tableOf(table)::write;
    } else {
      Map<String, String> options =
          new KafkaTable(table.options())
              .forWriting(
                  bindings.clientProperties(plan.writes().get(write.write()).cluster()), null);
      MemoryWriter<RowData> writer =
          Tables.messageSink(table, options, classLoader)
              .memoryWriter(new NoJobContext(classLoader));
      sink = ThrowingConsumer.unchecked(writer::write);
    }
    return row -> {
      try {
        sink.accept(conversion.apply(row.values()));
      } catch (BadValueException | RefusedMessageException e) {
        bindings.reject(
            bindings
                .rejector()
                .failed(
                    row,
                    SinkGuard.doing(table.name()),
                    e instanceof RefusedMessageException refused
                        ? refused.reason()
                        : String.valueOf(e.getMessage())));
      }
    };
  }

  private MemoryCluster memoryOf(KafkaCluster cluster) {
    return MemoryCluster.at(bindings.clientProperties(cluster)).orElseThrow();
  }

  /** Reads what is new, and returns whether there was anything. */
  public boolean catchUp() throws IOException {
    boolean any = false;
    for (Map.Entry<MemoryRead<Row>, Node> read : reads.entrySet()) {
      any |= read.getKey().catchUp(read.getValue());
    }
    return any;
  }

  /** As {@link MemoryCluster.Reader#settle}, for each read. */
  public void settle() {
    reads.forEach(MemoryRead::settle);
  }

  /** What the reads themselves have skipped. */
  public Stream<SkippedRange> skippedByReads() {
    return reads.keySet().stream()
        .flatMap(read -> read.splits().stream())
        .flatMap(split -> split.skipped().stream());
  }

  @Override
  public void close() {
    org.apache.flink.util.IOUtils.closeAllQuietly(opened);
  }
}
