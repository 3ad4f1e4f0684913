package dev.streamq.job.options;

import static java.util.stream.Collectors.joining;

import dev.streamq.runtime.window.WindowMemory;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;

/** Which of Flink's settings a query may not choose for itself. */
public final class FlinkKeys {
  /** The heap that each subtask of a YQL window may use in front of RocksDB. */
  public static final ConfigOption<MemorySize> WINDOW_CACHE =
      ConfigOptions.key("streamq.window.cache-size")
          .memoryType()
          .defaultValue(MemorySize.ofMebiBytes(64));

  /** The heap that the open windows of one key may take. */
  public static final ConfigOption<MemorySize> MAX_KEY_SIZE =
      ConfigOptions.key(WindowMemory.KEY_SETTING).memoryType().noDefaultValue();

  /** How many rows a partition may be read ahead of one that has a backlog. */
  public static final ConfigOption<Long> MAX_LEAD =
      ConfigOptions.key("streamq.window.max-lead").longType().defaultValue(100_000L);

  /**
   * A setting of the session: how long CREATE and ALTER wait for a replay before they return and
   * leave it running.
   */
  public static final ConfigOption<Duration> REPLAY_WAIT =
      ConfigOptions.key("streamq.replay-wait").durationType().defaultValue(Duration.ofMinutes(3));

  private static final String CHECKPOINTS =
      "StreamQ decides where checkpoints go, what they hold and how they are restored";
  private static final String SUBMISSION = "StreamQ decides how the job is built and submitted";

  /** Exceptions to the refused prefixes. */
  private static final Set<String> ALLOWED =
      Set.of(
          "execution.checkpointing.timeout",
          "execution.checkpointing.min-pause",
          "execution.checkpointing.tolerable-failed-checkpoints",
          "execution.checkpointing.data-inline-threshold",
          "execution.checkpointing.write-buffer-size",
          "restart-strategy.exponential-delay.initial-backoff",
          "restart-strategy.exponential-delay.max-backoff",
          WINDOW_CACHE.key(),
          MAX_KEY_SIZE.key(),
          MAX_LEAD.key());

  /** The first prefix that matches gives the reason. */
  private static final List<Rule> REFUSED =
      List.of(
          new Rule("use the option CHECKPOINT_INTERVAL", "execution.checkpointing.interval"),
          new Rule(
              "use the option PARALLELISM",
              "parallelism.default",
              "table.exec.resource.default-parallelism"),
          new Rule(
              CHECKPOINTS,
              "execution.checkpointing.",
              "execution.state-recovery.",
              "execution.savepoint",
              "state.checkpoint",
              "state.savepoints.",
              "state.backend.type",
              "state.backend.incremental",
              "state.backend.changelog.",
              "state.changelog.",
              "state.storage.",
              "table.exec.uid.",
              "table.plan.",
              "pipeline.auto-generate-uids",
              "pipeline.sources.pause-until-first-checkpoint"),
          new Rule("a query always restarts after a failure, with back-off", "restart-strategy."),
          new Rule(
              SUBMISSION,
              "$internal.",
              "execution.runtime-mode",
              "execution.target",
              "execution.attached",
              "pipeline.name",
              "pipeline.jars",
              "pipeline.classpaths",
              "rest."));

  private static final List<String> SESSION_ONLY =
      List.of(
          "table.builtin-",
          "table.catalog-store.",
          "table.display.",
          "table.dml-sync",
          "table.resources.",
          "table.secret-store.");

  private FlinkKeys() {}

  public static Optional<String> refusal(String key) {
    if (ALLOWED.contains(key)) {
      return Optional.empty();
    }
    if (key.startsWith("streamq.")) {
      return Optional.of(
          ALLOWED.stream()
              .filter(own -> own.startsWith("streamq."))
              .sorted()
              .collect(joining("', '", "of StreamQ's own settings, a query takes only '", "'")));
    }
    if (key.equals("state.backend")) {
      return Optional.of(CHECKPOINTS);
    }
    return REFUSED.stream()
        .filter(rule -> rule.prefixes().stream().anyMatch(key::startsWith))
        .map(Rule::reason)
        .findFirst();
  }

  /** Whether the key takes effect when a body is compiled, rather than when its job starts. */
  public static boolean affectsPlanning(String key) {
    return key.startsWith("table.");
  }

  /** Whether a plan keeps the setting. The others concern only the session that compiles it. */
  public static boolean isPartOfPlan(String key) {
    return affectsPlanning(key)
        && refusal(key).isEmpty()
        && SESSION_ONLY.stream().noneMatch(key::startsWith);
  }

  private record Rule(String reason, List<String> prefixes) {
    Rule(String reason, String... prefixes) {
      this(reason, List.of(prefixes));
    }
  }
}
