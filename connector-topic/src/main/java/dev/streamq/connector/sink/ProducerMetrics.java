package dev.streamq.connector.sink;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.SinkWriterMetricGroup;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Metric;
import org.jspecify.annotations.Nullable;

/** Shows Kafka's own metrics of the producer that sends, and Flink's standard ones for a sink. */
final class ProducerMetrics {
  private final SinkWriterMetricGroup sink;
  private final MetricGroup group;
  private final Set<String> registered = new HashSet<>();
  private final Counter messages;
  private final Counter bytes;
  private @Nullable KafkaProducer<byte[], byte[]> producer;
  private volatile Map<String, Metric> metrics = Map.of();

  ProducerMetrics(SinkWriterMetricGroup sink) {
    this.sink = sink;
    this.group = sink.addGroup("KafkaProducer");
    this.messages = sink.getIOMetricGroup().getNumRecordsOutCounter();
    this.bytes = sink.getIOMetricGroup().getNumBytesOutCounter();
    sink.setCurrentSendTimeGauge(
        () -> (long) (valueOf("request-latency-avg") + valueOf("record-queue-time-avg")));
  }

  void sending(KafkaProducer<byte[], byte[]> sender, ProducerRecord<byte[], byte[]> message) {
    if (sender != producer) {
      follow(sender);
    }
    messages.inc();
    bytes.inc(
        (message.key() == null ? 0L : message.key().length)
            + (message.value() == null ? 0 : message.value().length));
  }

  void failed() {
    sink.getNumRecordsOutErrorsCounter().inc();
  }

  private void follow(KafkaProducer<byte[], byte[]> sender) {
    Map<String, Metric> byName = new HashMap<>();
    sender
        .metrics()
        .forEach(
            (name, metric) -> {
              if (name.group().equals("producer-metrics")) {
                byName.put(name.name(), metric);
              }
            });
    producer = sender;
    metrics = byName;
    byName.keySet().stream()
        .filter(registered::add)
        .forEach(name -> group.gauge(name, () -> valueOf(name)));
  }

  private double valueOf(String name) {
    Metric metric = metrics.get(name);
    return metric != null && metric.metricValue() instanceof Number value
        ? value.doubleValue()
        : Double.NaN;
  }
}
