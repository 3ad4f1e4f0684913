package dev.streamq.yql.compiler;

import dev.streamq.yql.plan.InputSchemas;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.plan.OutputSchema;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Type;
import java.util.Optional;

/**
 * What a body's compilation asks of the schema registries. Each method throws {@link
 * BadValueException} for what the user must correct.
 */
public interface TopicSchemas {
  /** For a place that has no registry. */
  TopicSchemas NONE =
      new TopicSchemas() {
        @Override
        public Optional<Found> find(KafkaCluster cluster, String subject, MessageFormat format) {
          throw missing();
        }

        @Override
        public OutputSchema output(
            KafkaCluster cluster, String subject, MessageFormat format, Type type) {
          throw missing();
        }
      };

  /** {@code type} is that of the newest version. */
  record Found(Type type, InputSchemas schemas) {}

  static BadValueException missing() {
    return new BadValueException(
        "it needs a schema registry. Give the data source a SCHEMA_REGISTRY, or name one for the default cluster with --schema-registry");
  }

  /** Empty if the registry has no such subject. */
  Optional<Found> find(KafkaCluster cluster, String subject, MessageFormat format);

  /** The schema for values of the type, if the subject would take it. It registers nothing. */
  OutputSchema output(KafkaCluster cluster, String subject, MessageFormat format, Type type);
}
