package dev.streamq.job.compile;

import dev.streamq.yql.compiler.TopicSchemas;
import dev.streamq.yql.plan.InputSchemas;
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
  boolean hasAny() {
    return Stream.concat(inputs(), outputs()).findAny().isPresent();
  }

  @Override
  public Optional<TopicSchemas.Found> find(
      KafkaCluster cluster, String subject, MessageFormat format) {
    return inputs()
        .filter(schemas -> schemas.subject().equals(subject))
        .findFirst()
        .map(schemas -> RegistrySchemas.found(schemas, format));
  }

  @Override
  public OutputSchema output(
      KafkaCluster cluster, String subject, MessageFormat format, Type type) {
    return outputs()
        .filter(schema -> schema.subject().equals(subject) && schema.format() == format)
        .findFirst()
        .orElseThrow(TopicSchemas::missing);
  }

  private Stream<InputSchemas> inputs() {
    return plan.nodes().stream()
        .flatMap(
            node ->
                node.operation() instanceof Operation.Scan scan
                    ? Stream.of(scan.decoding(), scan.decoding().key())
                    : Stream.empty())
        .flatMap(decoding -> Stream.ofNullable(decoding == null ? null : decoding.subject()));
  }

  private Stream<OutputSchema> outputs() {
    return plan.nodes().stream()
        .flatMap(
            node ->
                node.operation() instanceof Operation.WriteTopic write
                    ? write.schemas()
                    : Stream.empty());
  }
}
