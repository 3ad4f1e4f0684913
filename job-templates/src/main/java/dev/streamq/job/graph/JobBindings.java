package dev.streamq.job.graph;

import dev.streamq.connector.config.Parking;
import dev.streamq.connector.config.Position;
import dev.streamq.connector.config.ReadSettings;
import dev.streamq.connector.format.MessageDecoder;
import dev.streamq.connector.format.MessageEncoder;
import dev.streamq.connector.format.TopicMessage;
import dev.streamq.connector.sink.TopicSink;
import dev.streamq.connector.source.TopicSource;
import dev.streamq.connector.source.time.EventTime;
import dev.streamq.connector.table.ReadHook;
import dev.streamq.job.flinksql.FlinkSqlNode;
import dev.streamq.job.flinksql.FlinkSqlTable;
import dev.streamq.job.flinksql.TableTime;
import dev.streamq.job.flinksql.TopicBindings;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.FlinkKeys;
import dev.streamq.job.options.OnError;
import dev.streamq.job.options.Secrets;
import dev.streamq.job.state.checkpoint.Fallbacks;
import dev.streamq.job.state.checkpoint.Progress;
import dev.streamq.job.state.handover.Handover;
import dev.streamq.job.state.handover.ReplayEstimate;
import dev.streamq.job.state.replay.Replay;
import dev.streamq.runtime.format.registry.RegistryAccess;
import dev.streamq.runtime.guard.TableRows;
import dev.streamq.runtime.row.RowInformation;
import dev.streamq.runtime.skip.DeadLetters;
import dev.streamq.runtime.skip.Input;
import dev.streamq.runtime.skip.LedgerOperator;
import dev.streamq.runtime.skip.Redrive;
import dev.streamq.runtime.skip.RedriveMark;
import dev.streamq.runtime.skip.RedriveOperator;
import dev.streamq.runtime.skip.Rejection;
import dev.streamq.runtime.skip.Rejector;
import dev.streamq.runtime.skip.ReplayRecord;
import dev.streamq.runtime.skip.SkipRecord;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.TopicRead;
import dev.streamq.yql.plan.TopicWrite;
import dev.streamq.yql.plan.YqlPlan;
import dev.streamq.yql.value.row.Row;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.SideOutputTransformation;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.jspecify.annotations.Nullable;

/** Binds one job's reads and writes, and gathers what its operators reject. */
final class JobBindings implements TopicBindings {
  /**
   * Within a fetch, a table's watermark moves each time that its event time passes a multiple of
   * this.
   */
  private static final long TABLE_TICK_MILLIS = 1000;

  private final JobSpec spec;
  private final Purpose purpose;
  private final @Nullable Progress restored;
  private final ResultSinks results;
  private final DataSources sources;
  private final Handover handover;
  private final Predicate<TopicRead> startsAfresh;
  private final Rejector rejector;
  private final ReplayEstimate estimate = new ReplayEstimate();
  private final List<ReplayRecord.Start> replayStarts = new ArrayList<>();
  private final List<DataStream<Rejection>> rejections = new ArrayList<>();

  /** The reads for which {@code startsAfresh} is false are left as their tables declare them. */
  JobBindings(
      JobSpec spec,
      Purpose purpose,
      DataSources sources,
      Handover handover,
      @Nullable Progress restored,
      Predicate<TopicRead> startsAfresh) {
    this.purpose = purpose;
    this.restored = restored;
    this.results =
        new ResultSinks(handover.replay(), restored == null ? Set.of() : restored.unreleased());
    this.spec = spec;
    this.sources = sources;
    this.handover = handover;
    this.startsAfresh = startsAfresh;
    this.rejector =
        new Rejector(
            spec.jobId(),
            spec.options().onError() == OnError.FAIL,
            spec.recordsToSkip(),
            spec.plan().inputTopics(),
            purpose.warmsUp());
  }

  long messagesToReplay() {
    return estimate.messages();
  }

  JobSpec spec() {
    return spec;
  }

  Purpose purpose() {
    return purpose;
  }

  @Nullable Progress restored() {
    return restored;
  }

  ResultSinks results() {
    return results;
  }

  @Override
  public DynamicTableSink bindSink(FlinkSqlNode node, DynamicTableSink declared) {
    return results.bind(node, declared);
  }

  @Override
  public Secrets secrets() {
    return sources.secrets();
  }

  @Nullable RegistryAccess registry(KafkaCluster cluster, boolean needed) {
    return needed ? RegistryAccess.required(sources.registry(cluster)) : null;
  }

  Handover handover() {
    return handover;
  }

  Rejector rejector() {
    return rejector;
  }

  @Override
  public Map<String, String> clientProperties(KafkaCluster cluster) {
    return sources.clientProperties(cluster);
  }

  @Override
  public ReadSettings bindRead(int index, ReadSettings declared) {
    TopicRead read = spec.plan().reads().get(index);
    ReadSettings started = startsAfresh.test(read) ? handover.start(read, declared) : declared;
    if (!purpose.warmsUp()) {
      boolean transactional = !spec.outputs().transactionalClusters().isEmpty();
      return started
          .withHold(hold(read))
          .withFailOnDataLoss(spec.options().failsOnDataLoss())
          .withRetainedCheckpoints(transactional ? Fallbacks.RETAINED : 1);
    }
    Parking parking = handover.parking(read, declared, purpose == Purpose.LAST_WARM_UP);
    if (restored == null) {
      estimate.add(started, parking);
      ((Position.Offsets) started.start())
          .offsets()
          .forEach(
              (partition, offset) ->
                  replayStarts.add(
                      new ReplayRecord.Start(
                          read.uid(), partition.topic(), partition.partition(), offset)));
    }
    return started
        .withHold(ReadSettings.Hold.NEVER)
        .withParking(parking)
        .withFailOnDataLoss(
            !isCopy(index) && (spec.lineage().whole() || spec.options().failsOnDataLoss()));
  }

  /**
   * Whether the read belongs to the warm-up's copy of the old body, whose rejections have been
   * reported.
   */
  private boolean isCopy(int read) {
    Replay replay = handover.replay();
    return replay != null
        && replay.tables().copiedReads().containsKey(spec.plan().reads().get(read).uid());
  }

  private ReadSettings.Hold hold(TopicRead read) {
    if (spec.plan().checkpointsDisabled()) {
      return ReadSettings.Hold.NEVER;
    }
    return purpose == Purpose.CUT_OVER
            || (!startsAfresh.test(read) && spec.plan().reads().stream().anyMatch(startsAfresh))
        ? ReadSettings.Hold.ALWAYS
        : ReadSettings.Hold.IF_FRESH;
  }

  @Override
  public ReadHook hook(int index) {
    String uid = spec.plan().reads().get(index).uid();
    return read -> {
      TableTime time = TableTime.allOf((FlinkSqlPlan) spec.plan().body(), Instant.now()).get(index);
      TableRows decoder =
          new TableRows(
              read,
              time == null ? null : time.clock(),
              spec.plan().firstInputOf(index),
              rejector.topics());
      TopicSource<Row> source = new TopicSource<>(bindRead(index, read.settings()), decoder);
      if (time != null) {
        source =
            source.withEventTime(
                new EventTime<>(
                    time.clock(),
                    TABLE_TICK_MILLIS,
                    time.idleTimeout(),
                    spec.options().idleAdvance().map(time.clock()::idleAdvance).orElse(null),
                    read.env().getConfiguration().get(FlinkKeys.MAX_LEAD),
                    spec.jobId() + "/" + time.group()));
      }
      DataStream<Row> messages =
          redriving(
              read.open(source, WatermarkStrategy.noWatermarks(), uid),
              uid,
              decoder,
              read.parallelism());
      var rows =
          messages
              .process(
                  new TableRows.Unpack(
                      read.decoder().skipsUndecodable() ? rejector.skipping() : rejector),
                  read.decoder().getProducedType())
              .name("Rows");
      Optional.ofNullable(read.parallelism()).ifPresent(rows::setParallelism);
      return isCopy(index) ? rows : rejecting(rows);
    };
  }

  @Override
  public Optional<String> transactionalIdPrefix(int write) {
    return spec.outputs().isExactlyOnce(spec.outputs().all().get(write))
        ? Optional.of(spec.transactionIds().prefix(write))
        : Optional.empty();
  }

  /** The rows of a read, with those of the dead letters if the job is to redrive any. */
  DataStream<Row> redriving(
      DataStream<Row> read,
      String uid,
      MessageDecoder<Row> decoder,
      @Nullable Integer parallelism) {
    Redrive redrive = spec.redrive();
    if (redrive == null) {
      return read;
    }
    var rows =
        read.transform(
                "Redrive",
                RowInformation.INSTANCE,
                new RedriveOperator(redrive, uid, clientProperties(redrive.cluster()), decoder))
            .uid(RedriveMark.UID_PREFIX + uid);
    Optional.ofNullable(parallelism).ifPresent(rows::setParallelism);
    return rows;
  }

  /**
   * Sends the operator's rejected rows to the ledger, which is the operator that records what the
   * job skips.
   */
  <T> SingleOutputStreamOperator<T> rejecting(SingleOutputStreamOperator<T> operator) {
    if (maySkip()) {
      rejections.add(operator.getSideOutput(Rejection.OUTPUT));
    }
    return operator;
  }

  /**
   * Whether the job can skip anything. If it cannot, every rejection fails the job, and no ledger
   * task is needed.
   */
  private boolean maySkip() {
    if (purpose.warmsUp()) {
      return true;
    }
    if (spec.plan().body() instanceof YqlPlan body) {
      return rejector.maySkip()
          || !spec.plan().windowUids().isEmpty()
          || body.nodes().stream()
              .anyMatch(
                  node ->
                      node.operation() instanceof Operation.Scan scan
                          && scan.decoding().skipsUndecodable());
    }
    FlinkSqlPlan body = (FlinkSqlPlan) spec.plan().body();
    return rejector.maySkip()
        || FlinkSqlNode.allOf(body).stream().anyMatch(node -> node.lateness().isPresent())
        || "DROP"
            .equalsIgnoreCase(
                body.settings().get(ExecutionConfigOptions.TABLE_EXEC_SINK_NOT_NULL_ENFORCER.key()))
        || FlinkSqlTable.allOf(body).stream()
            .flatMap(table -> table.options().keySet().stream())
            .anyMatch(key -> key.endsWith(".ignore-parse-errors"));
  }

  /**
   * Adds the ledger, which receives all rejections. Call this after all other operators have been
   * added. Empty if the job needs none.
   */
  Optional<SingleOutputStreamOperator<TopicMessage>> ledger(
      StreamExecutionEnvironment env, List<Transformation<?>> sinks) {
    if (!maySkip()) {
      return Optional.empty();
    }
    return Optional.of(
        rejections.stream()
            .reduce(YqlOperators::union)
            .orElseGet(() -> noRejections(env, sinks))
            .transform(
                "Skips",
                TypeInformation.of(TopicMessage.class),
                new LedgerOperator(
                    inputs(),
                    handover.skips(),
                    spec.outputs().deadLetters().map(this::deadLetters).orElse(null),
                    spec.redrive(),
                    replayStarts,
                    purpose.warmsUp()))
            .setParallelism(1)
            .uid(SkipRecord.UID));
  }

  /** An operator needs an input, and {@link Guards} are connected only later. */
  private static DataStream<Rejection> noRejections(
      StreamExecutionEnvironment env, List<Transformation<?>> sinks) {
    Transformation<?> source =
        sinks.get(0).getTransitivePredecessors().stream()
            .filter(step -> step.getInputs().isEmpty())
            .findFirst()
            .orElseThrow();
    return new DataStream<>(env, new SideOutputTransformation<>(source, Rejection.OUTPUT));
  }

  /** Adds the sink for the ledger's dead letters if there is one, and returns the last operator. */
  Transformation<?> endOf(SingleOutputStreamOperator<TopicMessage> ledger) {
    if (purpose.warmsUp() || spec.outputs().deadLetters().isEmpty()) {
      return ledger.getTransformation();
    }
    int index = spec.plan().writes().size();
    return ledger
        .sinkTo(sink(MessageEncoder.raw(), index))
        .setParallelism(1)
        .name("Dead letters")
        .uid(sinkUid(index))
        .getTransformation();
  }

  <T> Sink<T> sink(MessageEncoder<T> encoder, int index) {
    TopicWrite write = spec.outputs().all().get(index);
    TopicSink<T> sink =
        TopicSink.builder(encoder)
            .properties(clientProperties(write.cluster()))
            .topic(write.topics().get(0));
    transactionalIdPrefix(index).ifPresent(sink::exactlyOnce);
    return sink.build();
  }

  String sinkUid(int index) {
    return UnclaimedState.sinkUid(spec.outputs().all().get(index), index);
  }

  private List<Input> inputs() {
    return spec.plan().reads().stream()
        .flatMap(
            read ->
                read.topics().stream()
                    .map(topic -> new Input(topic, handover.idOf(read, topic).text())))
        .toList();
  }

  private DeadLetters deadLetters(TopicWrite write) {
    return JobBuilder.deadLetters(spec.name(), spec.jobId(), spec.plan(), write, sources);
  }
}
