package dev.streamq.job;

import dev.streamq.connector.config.ReadSettings;
import dev.streamq.connector.format.MessageDecoder;
import dev.streamq.connector.format.MessageEncoder;
import dev.streamq.connector.format.TopicMessage;
import dev.streamq.connector.sink.TopicSink;
import dev.streamq.connector.source.TopicSource;
import dev.streamq.plan.QueryPlan;
import dev.streamq.plan.TopicBindings;
import dev.streamq.plan.TopicRead;
import dev.streamq.plan.TopicWrite;
import dev.streamq.plan.YqlPlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Turns a YQL plan into DataStream operators. */
final class YqlOperators {
  private final StreamExecutionEnvironment env;
  private final QueryPlan plan;
  private final TopicBindings bindings;

  YqlOperators(StreamExecutionEnvironment env, QueryPlan plan, TopicBindings bindings) {
    this.env = env;
    this.plan = plan;
    this.bindings = bindings;
  }

  List<Transformation<?>> translate(YqlPlan body) {
    Map<YqlPlan.Relation, DataStream<TopicMessage>> streams = new HashMap<>();
    return body.outputs().stream()
        .<Transformation<?>>map(
            output ->
                write(
                    streams.computeIfAbsent(output.input(), scan -> read((YqlPlan.RawScan) scan)),
                    output.write()))
        .toList();
  }

  private DataStream<TopicMessage> read(YqlPlan.RawScan scan) {
    TopicRead read = plan.reads().get(scan.read());
    ReadSettings settings =
        bindings.bindRead(
            scan.read(), ReadSettings.of(read.topics(), bindings.clientProperties(read.cluster())));
    return env.fromSource(
            new TopicSource<>(settings, MessageDecoder.raw()),
            WatermarkStrategy.noWatermarks(),
            String.join(", ", read.topics()))
        .uid(read.uid());
  }

  private Transformation<?> write(DataStream<TopicMessage> rows, int index) {
    TopicWrite write = plan.writes().get(index);
    String topic = write.topics().get(0);
    TopicSink<TopicMessage> sink =
        TopicSink.builder(MessageEncoder.raw())
            .properties(bindings.clientProperties(write.cluster()))
            .topic(topic);
    bindings.transactionalIdPrefix(index).ifPresent(sink::exactlyOnce);
    return rows.sinkTo(sink.build())
        .name(topic)
        .uid("write:" + topic + ":" + index)
        .getTransformation();
  }
}
