package dev.streamq.runtime.preview;

import dev.streamq.connector.source.reader.UndecodableMessageException;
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
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.util.function.FunctionUtils;
import org.apache.flink.util.function.ThrowingConsumer;
import org.apache.flink.util.function.ThrowingRunnable;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Runs a plan in this thread over a finite set of messages. No row is late, and every window closes
 * at the end of the input.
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

  /** Gives {@code out} the rows of the plan's last node. */
  public void run(Messages messages, BooleanSupplier wanted, Consumer<Row> out) throws Exception {
    for (Task task : Task.of(plan, InstantSource.system(), withSecrets)) {
      contexts.add(new NodeContext(task, classLoader, null));
      consumers.add(new ArrayList<>());
    }
    consumers.get(nodes.size() - 1).add(out);
    List<Running> running = new ArrayList<>();
    for (int i = 0; i < nodes.size(); i++) {
      Running node = contexts.get(i).task().operation().accept(new Starter(i, messages, wanted));
      nodes.get(i).inputs().forEach(input -> consumers.get(input).add(node.entry()));
      running.add(node);
    }
    // Each node comes after its inputs, so they have all ended when its turn comes.
    for (Running node : running) {
      node.finish().run();
    }
  }

  /**
   * One node of the plan.
   *
   * @param entry takes the rows of its inputs
   * @param finish emits all that the node has left, which for a source is all of its rows
   */
  private record Running(Consumer<Row> entry, ThrowingRunnable<Exception> finish) {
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

    Starter(int node, Messages messages, BooleanSupplier wanted) {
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
      return new Running(joiner::add, joiner::release);
    }

    @Override
    public Running window(Operation.Window shape) {
      HopWindows window =
          FunctionUtils.uncheckedSupplier(
                  () ->
                      new KeyWindows(
                          shape,
                          new MemoryOnlyStore(),
                          new WindowMemory(LocalWindow.BYTES, null),
                          next))
              .get();
      return new Running(
          stepInto(ThrowingConsumer.unchecked(window::add)), () -> window.advance(Long.MAX_VALUE));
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
    int read = plan.indexOfRead(nodes.get(node));
    MessageRows decoder =
        MessageRows.outsideJob(
            plan,
            node,
            contexts.get(node).task(),
            scan.decoding().needsRegistry() ? messages.registry(plan.reads().get(read)) : null,
            classLoader);
    List<Row> rows = new ArrayList<>();
    messages.read(
        plan.reads().get(read),
        decoder::readsPartition,
        wanted,
        message -> {
          rows.clear();
          if (decode(decoder, message, rows)) {
            rows.forEach(outputOf(node));
          }
        });
  }

  private static boolean decode(
      MessageRows decoder, ConsumerRecord<byte[], byte[]> message, List<Row> rows) {
    try {
      if (message.value() != null || decoder.readsTombstones()) {
        decoder.decode(message, new ListCollector<>(rows));
      }
      return true;
    } catch (IOException | RuntimeException e) {
      if (e instanceof RegistryUnavailableException outage) {
        throw new StreamQException(
            StreamQException.Code.UNAVAILABLE, String.valueOf(outage.getMessage()), e);
      }
      if (decoder.skipsUndecodable()) {
        return false;
      }
      throw new UncheckedIOException(new UndecodableMessageException(message, e));
    }
  }

  @Override
  public void close() {
    contexts.forEach(NodeContext::close);
  }
}
