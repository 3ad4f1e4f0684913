package dev.streamq.job.graph;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.job.options.QueryOptions;
import dev.streamq.job.state.checkpoint.Progress;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.QueryPlan;
import java.time.Duration;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.configuration.StateChangelogOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.RecoveryClaimMode;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * The Flink configuration of a query's job. Our defaults come first, then the query's own keys, and
 * last the settings on which StreamQ's guarantees depend.
 */
final class JobSettings {
  private JobSettings() {}

  static Configuration of(
      Configuration cluster,
      JobSpec spec,
      Purpose purpose,
      Path directory,
      @Nullable Progress restored) {
    Configuration config = new Configuration(cluster);
    // Longer than the reconciler's pause, so that it sees each failure before the next.
    config.set(
        RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_INITIAL_BACKOFF,
        Duration.ofMillis(1500));
    config.set(
        RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_MAX_BACKOFF,
        Duration.ofMinutes(1));
    config.set(RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_BACKOFF_MULTIPLIER, 2.0);
    config.set(
        RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_RESET_BACKOFF_THRESHOLD,
        Duration.ofMinutes(2));
    // A user's function in Flink SQL might change an argument that another operator still reads.
    if (!(spec.plan().body() instanceof FlinkSqlPlan sql && sql.mayCallUsersCode())) {
      config.set(PipelineOptions.OBJECT_REUSE, true);
    }
    // Bloom filters pay off, since each checkpoint adds a RocksDB file and most reads are of one
    // key.
    config.setString("state.backend.rocksdb.use-bloom-filter", "true");
    spec.options().flinkKeys().forEach(config::setString);

    // Rows can leave their reader's task only once they are unpacked.
    config.set(PipelineOptions.OPERATOR_CHAINING, true);
    config.set(
        PipelineOptions.OPERATOR_CHAINING_CHAIN_OPERATORS_WITH_DIFFERENT_MAX_PARALLELISM, true);
    config.set(CoreOptions.DEFAULT_PARALLELISM, parallelism(cluster, spec.plan(), spec.options()));
    config.set(PipelineOptions.NAME, spec.name());
    config.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.STREAMING);
    config.set(DeploymentOptions.SHUTDOWN_IF_ATTACHED, false);
    config.set(StateBackendOptions.STATE_BACKEND, "rocksdb");
    config.removeConfig(StateRecoveryOptions.SAVEPOINT_PATH);
    if (spec.plan().checkpointsDisabled()) {
      config.removeConfig(CheckpointingOptions.CHECKPOINTING_INTERVAL);
      config.removeConfig(CheckpointingOptions.CHECKPOINTS_DIRECTORY);
      // A restart by Flink would read again from the offsets fixed at submission.
      config.set(RestartStrategyOptions.RESTART_STRATEGY, "none");
    } else {
      checkpoints(config, spec.options().checkpointInterval(), directory);
    }
    if (purpose.warmsUp()) {
      warmUp(config);
    }
    if (restored != null) {
      config.set(StateRecoveryOptions.SAVEPOINT_PATH, restored.snapshot().metadata().toString());
      // Flink would reuse a claimed savepoint's files under their relative names, and the
      // checkpoints that did so could not be restored.
      config.set(
          StateRecoveryOptions.RESTORE_MODE,
          restored.snapshot().isSavepoint() ? RecoveryClaimMode.NO_CLAIM : RecoveryClaimMode.CLAIM);
      // JobBuilder allows it where a change has removed the operator.
      config.set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, false);
    }
    return config;
  }

  static int parallelism(Configuration cluster, QueryPlan plan, QueryOptions options) {
    int parallelism = options.parallelism().orElse(cluster.get(CoreOptions.DEFAULT_PARALLELISM));
    return Math.min(parallelism, requireNonNullElse(plan.maxParallelism(), parallelism));
  }

  /**
   * Only a checkpoint shows that a warm-up has arrived, so one must follow at once. On the way,
   * frequent ones would keep RocksDB compacting.
   */
  private static void warmUp(Configuration config) {
    config.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMillis(100));
    config.set(CheckpointingOptions.CHECKPOINTING_INTERVAL_DURING_BACKLOG, Duration.ofSeconds(5));
    config.set(CheckpointingOptions.MIN_PAUSE_BETWEEN_CHECKPOINTS, Duration.ZERO);
    config.set(CheckpointingOptions.PAUSE_SOURCES_UNTIL_FIRST_CHECKPOINT, false);
    // Whoever waits for it decides whether to try again.
    config.set(RestartStrategyOptions.RESTART_STRATEGY, "none");
  }

  private static void checkpoints(Configuration config, Duration interval, Path directory) {
    config.set(RestartStrategyOptions.RESTART_STRATEGY, "exponential-delay");
    config.set(
        RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_ATTEMPTS, Integer.MAX_VALUE);
    config.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, interval);
    // Makes Flink take the first checkpoint at once, not at a random point of the interval. A
    // minimum pause would stall every recovery.
    config.set(
        CheckpointingOptions.PAUSE_SOURCES_UNTIL_FIRST_CHECKPOINT,
        config.get(CheckpointingOptions.MIN_PAUSE_BETWEEN_CHECKPOINTS).isZero());
    config.set(
        CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE,
        org.apache.flink.core.execution.CheckpointingMode.EXACTLY_ONCE);
    config.set(CheckpointingOptions.CHECKPOINT_STORAGE, "filesystem");
    config.set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, directory.toString());
    config.set(CheckpointingOptions.CREATE_CHECKPOINT_SUB_DIR, false);
    config.set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true);

    config.set(CheckpointingOptions.MAX_CONCURRENT_CHECKPOINTS, 1);
    config.set(
        CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
        ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
    // Offsets are read from checkpoints and carried to other plans, so no record may be in flight
    // in one, and its files must be plain.
    config.set(CheckpointingOptions.ENABLE_UNALIGNED, false);
    config.set(CheckpointingOptions.FILE_MERGING_ENABLED, false);
    config.set(ExecutionOptions.SNAPSHOT_COMPRESSION, false);
    config.set(StateChangelogOptions.ENABLE_STATE_CHANGE_LOG, false);
  }
}
