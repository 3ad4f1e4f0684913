package dev.streamq.runtime.preview;

import dev.streamq.connector.source.reader.UndecodableMessageException;
import dev.streamq.connector.source.time.EventTime;
import dev.streamq.error.StreamQException;
import dev.streamq.runtime.format.registry.RegistryAccess;
import dev.streamq.runtime.format.registry.RegistryUnavailableException;
import dev.streamq.runtime.step.MessageRows;
import dev.streamq.runtime.step.NodeContext;
import dev.streamq.runtime.step.Step;
import dev.streamq.runtime.step.Steps;
import dev.streamq.runtime.step.Task;
import dev.streamq.runtime.step.TotalRow;
import dev.streamq.runtime.step.join.Joiner;
import dev.streamq.runtime.table.TableLookup;
import dev.streamq.runtime.window.HopWindows;
import dev.streamq.runtime.window.KeyWindows;
import dev.streamq.runtime.window.WindowMemory;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.PlanVisitor;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.plan.TopicRead;
import dev.streamq.yql.plan.YqlPlan;
import dev.streamq.yql.value.row.Row;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.util.function.FunctionUtils;
import org.apache.flink.util.function.FunctionWithException;
import org.apache.flink.util.function.ThrowingConsumer;
import org.apache.flink.util.function.ThrowingRunnable;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Runs a plan that writes nothing in this thread, over a finite set of messages or over those that
 * arrive.
 */
public final class LocalRun implements AutoCloseable {

  /**
   * Passes the messages in some partitions of a read to the consumer until {@code wanted} returns
   * false.
   */
  @FunctionalInterface
  public interface Messages {
    void read(
        TopicRead read,
        IntPredicate partitions,
        BooleanSupplier wanted,
        Consumer<ConsumerRecord<byte[], byte[]>> consumer);

    /** The schema registry of the read's cluster, if it has one. */
    default @Nullable RegistryAccess registry(TopicRead read) {
      return null;
    }
  }

  /** Passes the rows of a table on. It may stop once {@code wanted} returns false. */
  @FunctionalInterface
  public interface Rows {
    void read(BooleanSupplier wanted, Consumer<Row> out) throws Exception;
  }

  private static final long FOLLOWED_WINDOW_BYTES = 32 << 20;

  private final QueryPlan plan;
  private final List<YqlPlan.Node> nodes;
  private final ClassLoader classLoader;
  private final Map<StoredTable, Rows> provided = new HashMap<>();
  private final List<NodeContext> contexts = new ArrayList<>();
  private final List<List<Consumer<Row>>> consumers = new ArrayList<>();
  private final UnaryOperator<Operation> withSecrets;

  /** {@code withSecrets} puts the passwords into the table of an operation. */
  public LocalRun(QueryPlan plan, ClassLoader classLoader, UnaryOperator<Operation> withSecrets) {
    this.withSecrets = withSecrets;
    this.plan = plan;
    this.nodes = ((YqlPlan) plan.body()).nodes();
    this.classLoader = classLoader;
  }

  /**
   * Gives the rows of a table that no connector reads. They are asked for only if the plan reads
   * it.
   */
  public void provide(StoredTable table, Rows rows) {
    provided.put(table, rows);
  }

  /**
   * Gives {@code out} the rows of the plan's last node. No row is late, and every window closes at
   * the end of the input.
   */
  public void run(Messages messages, BooleanSupplier wanted, Consumer<Row> out) throws Exception {
    // Each node comes after its inputs, so they have all ended when its turn comes.
    for (Running node : start(messages, wanted, out, LocalWindow.BYTES)) {
      node.finish().run();
    }
  }

  /**
   * Does that for a plan with one read, as messages arrive. Windows close by event time, and late
   * rows are left out.
   */
  public void follow(
      Messages messages,
      BiFunction<TopicRead, IntPredicate, Arrivals> open,
      BooleanSupplier wanted,
      Consumer<Row> out)
      throws Exception {
    List<Running> running = start(messages, wanted, out, FOLLOWED_WINDOW_BYTES);
    // The only node without inputs is the first.
    Operation.Scan scan = (Operation.Scan) nodes.get(0).operation();
    MessageRows decoder = decoder(0, scan, messages);
    try (Arrivals arrivals = open.apply(plan.reads().get(0), decoder::readsPartition)) {
      FollowedTime time =
          new FollowedTime(
              arrivals.partitions(), scan.idleTimeoutMillis(), System.currentTimeMillis());
      while (wanted.getAsBoolean()) {
        for (ConsumerRecord<byte[], byte[]> message : arrivals.poll()) {
          for (Row row : wanted.getAsBoolean() ? decode(decoder, message) : List.<Row>of()) {
            time.add(
                new TopicPartition(message.topic(), message.partition()),
                row.hasTime() ? row.time() : EventTime.NONE,
                System.currentTimeMillis());
            outputOf(0).accept(row);
          }
        }
        advance(running, time.at(System.currentTimeMillis()));
      }
    }
  }

  private void advance(List<Running> running, long time) throws Exception {
    long[] watermarks = new long[nodes.size()];
    for (int i = 0; i < watermarks.length; i++) {
      watermarks[i] =
          running
              .get(i)
              .advance()
              .apply(
                  nodes.get(i).inputs().stream()
                      .mapToLong(input -> watermarks[input])
                      .min()
                      .orElse(time));
    }
  }

  private List<Running> start(
      Messages messages, BooleanSupplier wanted, Consumer<Row> out, long windowBytes) {
    for (Task task : Task.of(plan, InstantSource.system(), withSecrets)) {
      contexts.add(new NodeContext(task, classLoader, null));
      consumers.add(new ArrayList<>());
    }
    consumers.get(nodes.size() - 1).add(out);
    List<Running> running = new ArrayList<>();
    for (int i = 0; i < nodes.size(); i++) {
      Running node =
          contexts.get(i).task().operation().accept(new Starter(i, messages, wanted, windowBytes));
      nodes.get(i).inputs().forEach(input -> consumers.get(input).add(node.entry()));
      running.add(node);
    }
    return running;
  }

  /**
   * One node of the plan.
   *
   * @param entry takes the rows of its inputs
   * @param finish emits all that the node has left, which for a source is all of its rows
   * @param advance emits what a watermark allows, and gives the watermark of the node's rows
   */
  private record Running(
      Consumer<Row> entry,
      ThrowingRunnable<Exception> finish,
      FunctionWithException<Long, Long, Exception> advance) {
    Running(Consumer<Row> entry, ThrowingRunnable<Exception> finish) {
      this(entry, finish, time -> time);
    }

    static Running source(ThrowingRunnable<Exception> emit) {
      return new Running(row -> {}, emit);
    }
  }

  private final class Starter implements PlanVisitor<Running> {
    private final int node;
    private final Messages messages;
    private final BooleanSupplier wanted;
    private final NodeContext nodeContext;
    private final Consumer<Row> next;
    private final long windowBytes;

    Starter(int node, Messages messages, BooleanSupplier wanted, long windowBytes) {
      this.windowBytes = windowBytes;
      this.node = node;
      this.messages = messages;
      this.wanted = wanted;
      this.nodeContext = contexts.get(node);
      this.next = outputOf(node);
    }

    @Override
    public Running scan(Operation.Scan scan) {
      return Running.source(() -> read(node, scan, messages, wanted));
    }

    @Override
    public Running tableRows(Operation.TableRows rows) {
      return Running.source(
          () ->
              provided
                  .getOrDefault(rows.table(), (more, out) -> readWhole(rows.table()).forEach(out))
                  .read(wanted, next));
    }

    @Override
    public Running oneRow(Operation.OneRow oneRow) {
      return Running.source(() -> next.accept(Row.EMPTY));
    }

    @Override
    public Running filter(Operation.Filter filter) {
      return stateless();
    }

    @Override
    public Running project(Operation.Project project) {
      return stateless();
    }

    @Override
    public Running flatten(Operation.Flatten flatten) {
      return stateless();
    }

    @Override
    public Running union(Operation.Union union) {
      return stateless();
    }

    @Override
    public Running limit(Operation.Limit limit) {
      return stateless();
    }

    @Override
    public Running total(Operation.Total total) {
      TotalRow row = new TotalRow(total, nodeContext);
      return new Running(row::add, () -> next.accept(row.result()));
    }

    @Override
    public Running join(Operation.Join join) {
      // A join buffers rows, so it may process more rows than are wanted. A failure in those extra
      // rows must not fail the run.
      Joiner joiner =
          new Joiner(
              nodeContext,
              System::currentTimeMillis,
              row -> {
                if (wanted.getAsBoolean()) {
                  next.accept(row);
                }
              },
              (row, failure) -> {
                if (wanted.getAsBoolean()) {
                  throw failure;
                }
              });
      return new Running(
          joiner::add,
          joiner::release,
          time -> {
            joiner.release();
            return time;
          });
    }

    @Override
    public Running window(Operation.Window shape) {
      HopWindows window =
          FunctionUtils.uncheckedSupplier(
                  () ->
                      new KeyWindows(
                          shape,
                          new MemoryOnlyStore(windowBytes),
                          new WindowMemory(windowBytes, null),
                          next))
              .get();
      return new Running(
          stepInto(ThrowingConsumer.unchecked(window::add)),
          () -> window.advance(Long.MAX_VALUE),
          time ->
              time == EventTime.NONE
                  ? time
                  : window.advance(shape.time() == null ? time : shape.time().watermark(time)));
    }

    @Override
    public Running writeTopic(Operation.WriteTopic write) {
      throw writes();
    }

    @Override
    public Running writeTable(Operation.WriteTable write) {
      throw writes();
    }

    private Running stateless() {
      return new Running(stepInto(next), () -> {});
    }

    private Consumer<Row> stepInto(Consumer<Row> out) {
      Step step = Steps.of(nodeContext, withoutTime -> {});
      return row -> step.process(row, out);
    }

    private List<Row> readWhole(StoredTable stored) {
      TableLookup table = nodeContext.open(stored, List.of(), List.of());
      return table.all().stream()
          .map(table.reader(nodeContext.task().used()))
          .map(Row::of)
          .toList();
    }

    private IllegalArgumentException writes() {
      return new IllegalArgumentException("A plan that runs here writes nothing.");
    }
  }

  private Consumer<Row> outputOf(int node) {
    List<Consumer<Row>> next = consumers.get(node);
    return row -> {
      for (Consumer<Row> consumer : next) {
        consumer.accept(row);
      }
    };
  }

  private void read(int node, Operation.Scan scan, Messages messages, BooleanSupplier wanted)
      throws Exception {
    MessageRows decoder = decoder(node, scan, messages);
    messages.read(
        readOf(node),
        decoder::readsPartition,
        wanted,
        message -> decode(decoder, message).forEach(outputOf(node)));
  }

  private TopicRead readOf(int node) {
    return plan.reads().get(plan.indexOfRead(nodes.get(node)));
  }

  private MessageRows decoder(int node, Operation.Scan scan, Messages messages) throws Exception {
    return MessageRows.outsideJob(
        plan,
        node,
        contexts.get(node).task(),
        scan.decoding().needsRegistry() ? messages.registry(readOf(node)) : null,
        classLoader);
  }

  private static List<Row> decode(MessageRows decoder, ConsumerRecord<byte[], byte[]> message) {
    List<Row> rows = new ArrayList<>();
    try {
      if (message.value() != null || decoder.readsTombstones()) {
        decoder.decode(message, new ListCollector<>(rows));
      }
      return rows;
    } catch (IOException | RuntimeException e) {
      if (e instanceof RegistryUnavailableException outage) {
        throw new StreamQException(
            StreamQException.Code.UNAVAILABLE, String.valueOf(outage.getMessage()), e);
      }
      if (decoder.skipsUndecodable()) {
        return List.of();
      }
      throw new UncheckedIOException(new UndecodableMessageException(message, e));
    }
  }

  @Override
  public void close() {
    contexts.forEach(NodeContext::close);
  }
}
