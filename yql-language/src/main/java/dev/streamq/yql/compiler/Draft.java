package dev.streamq.yql.compiler;

import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.Operation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A plan node during compilation. It is mutable because later parts of the body decide its event
 * time.
 */
final class Draft {
  /** A {@code WATERMARK}. Times are in milliseconds. */
  record Watermark(Expression time, long lag, long granularity) {}

  /** What a scan reads. */
  record Read(KafkaCluster cluster, List<String> topics) {}

  final Operation operation;
  final List<Draft> inputs;
  final int width;

  /** How many paths lead from the sources to this node. */
  final int paths;

  /** How many nodes the longest such path has. A row passes them all in one chain of calls. */
  final int depth;

  @Nullable Read read;
  @Nullable Expression time;

  /**
   * The WATERMARK declared on this node, in terms of each scan or window that it was traced back
   * to.
   */
  final Map<Draft, Watermark> watermarks = new HashMap<>();

  long idleTimeoutMillis = 5000;

  /** A scan's TIME_ZONE. */
  @Nullable String zone;

  Draft(Operation operation, List<Draft> inputs, int width) {
    this.operation = operation;
    this.inputs = inputs;
    this.width = width;
    this.depth = 1 + inputs.stream().mapToInt(input -> input.depth).max().orElse(0);
    this.paths = Math.max(1, inputs.stream().mapToInt(input -> input.paths).sum());
  }

  /** The scans from which its rows come. */
  Stream<Draft> reads() {
    return read == null ? inputs.stream().flatMap(Draft::reads) : Stream.of(this);
  }

  /** Whether any of its rows come from a topic. */
  boolean isStream() {
    return read != null || inputs.stream().anyMatch(Draft::isStream);
  }
}
