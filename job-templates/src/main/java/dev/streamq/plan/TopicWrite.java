package dev.streamq.plan;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One write to Kafka.
 *
 * @param guarantee null where the query's option decides
 */
public record TopicWrite(KafkaCluster cluster, List<String> topics, @Nullable Guarantee guarantee) {
  public boolean isExactlyOnce(QueryOptions options) {
    return requireNonNullElse(guarantee, options.guarantee()) == Guarantee.EXACTLY_ONCE;
  }
}
