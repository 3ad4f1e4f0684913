package dev.streamq.job.compile;

import dev.streamq.yql.compiler.TopicSchemas;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.OutputSchema;
import dev.streamq.yql.plan.YqlPlan;
import dev.streamq.yql.value.Type;
import java.util.Optional;
import java.util.stream.Stream;

/** The schemas that a stored plan was compiled with, whatever the registries have now. */
record PlanSchemas(YqlPlan plan) implements TopicSchemas {
  @Override
  public Optional<TopicSchemas.Found> find(
      KafkaCluster cluster, String subject, MessageFormat format) {
    return plan.nodes().stream()
        .flatMap(
            node ->
                node.operation() instanceof Operation.Scan scan
                    ? Stream.of(scan.decoding(), scan.decoding().key())
                    : Stream.empty())
        .flatMap(decoding -> Stream.ofNullable(decoding == null ? null : decoding.subject()))
        .filter(schemas -> schemas.subject().equals(subject))
        .findFirst()
        .map(schemas -> RegistrySchemas.found(schemas, format));
  }

  @Override
  public OutputSchema output(
      KafkaCluster cluster, String subject, MessageFormat format, Type type) {
    return plan.nodes().stream()
        .flatMap(
            node ->
                node.operation() instanceof Operation.WriteTopic write
                    ? write.schemas()
                    : Stream.empty())
        .filter(schema -> schema.subject().equals(subject))
        .findFirst()
        .orElseThrow(TopicSchemas::missing);
  }
}
