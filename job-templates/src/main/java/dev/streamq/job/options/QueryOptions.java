package dev.streamq.job.options;

import dev.streamq.runtime.window.LateRows;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.Guarantee;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.StoredJson;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * The options that stay with a query.
 *
 * @param values those that were given, already checked; Flink's keys are the ones with a dot
 */
public record QueryOptions(Map<String, String> values) {
  public static final QueryOptions DEFAULTS = new QueryOptions(Map.of());

  static final String RUN = "RUN";
  static final String STOPPED_BY = "STOPPED_BY";
  static final String CHECKPOINT_INTERVAL = "CHECKPOINT_INTERVAL";
  static final String PARALLELISM = "PARALLELISM";
  static final String IDLE_ADVANCE = "IDLE_ADVANCE";
  static final String ON_ERROR = "ON_ERROR";
  static final String ON_DATA_LOSS = "ON_DATA_LOSS";
  static final String DEAD_LETTER_TOPIC = "DEAD_LETTER_TOPIC";
  static final String SETUP = "SETUP";
  static final String APPLIED_FROM = "APPLIED_FROM";
  static final String RESOURCE_POOL = "RESOURCE_POOL";
  static final String LATE_EVENTS = "WATERMARK_LATE_EVENTS_POLICY";
  static final String OFF = "OFF";

  private static final int FORMAT_VERSION = 1;

  public QueryOptions {
    values = Collections.unmodifiableMap(new TreeMap<>(values));
  }

  public static QueryOptions fromJson(String json) {
    return StoredJson.readVersioned(json, QueryOptions.class, FORMAT_VERSION, "the stored options");
  }

  public String toJson() {
    return StoredJson.writeVersioned(this, FORMAT_VERSION);
  }

  public boolean run() {
    return !"FALSE".equals(values.get(RUN));
  }

  /** Empty if the query runs, or whoever stopped it left no name. */
  public Optional<String> stoppedBy() {
    return Optional.ofNullable(values.get(STOPPED_BY));
  }

  public QueryOptions stopped(Optional<String> by) {
    Map<String, String> stop = new HashMap<>(Map.of(RUN, "FALSE"));
    by.ifPresent(name -> stop.put(STOPPED_BY, name));
    return overriddenBy(new QueryOptions(stop));
  }

  /** Whether RUN is among these options, whatever its value. */
  public boolean mentionsRun() {
    return values.containsKey(RUN);
  }

  /** With RUN spelled out, so that a statement with these options starts a stopped query. */
  public QueryOptions withExplicitRun() {
    return with(RUN, run() ? "TRUE" : "FALSE");
  }

  public QueryOptions withOneSubtask() {
    return overriddenBy(new QueryOptions(Map.of(PARALLELISM, "1")));
  }

  /** Statements that are run before the body is compiled, in a session of its own. */
  public String setup() {
    return values.getOrDefault(SETUP, "");
  }

  public QueryOptions withSetup(String statements) {
    return statements.isEmpty() ? without(SETUP) : with(SETUP, statements);
  }

  /** The folder that {@code streamq apply} has last seen the query in. */
  public Optional<String> appliedFrom() {
    return Optional.ofNullable(values.get(APPLIED_FROM));
  }

  public QueryOptions withAppliedFrom(String folder) {
    return with(APPLIED_FROM, folder);
  }

  public QueryOptions withoutAppliedFrom() {
    return without(APPLIED_FROM);
  }

  /**
   * The options that affect the job. SETUP and APPLIED_FROM only say where the query and its plan
   * came from.
   */
  public QueryOptions forJob() {
    return without(SETUP, APPLIED_FROM);
  }

  /** With the settings under which the plan was compiled, wherever they came from. */
  public QueryOptions withSettingsOf(QueryPlan plan) {
    Map<String, String> merged = new HashMap<>(values);
    if (plan.body() instanceof FlinkSqlPlan body) {
      body.settings().entrySet().stream()
          .filter(setting -> FlinkKeys.isPartOfPlan(setting.getKey()))
          .forEach(setting -> merged.putIfAbsent(setting.getKey(), setting.getValue()));
    }
    return new QueryOptions(merged);
  }

  /** The options that CREATE OR REPLACE does not reset. */
  public QueryOptions keptByReplace() {
    Map<String, String> kept = new HashMap<>(values);
    kept.keySet().retainAll(Set.of(RUN, STOPPED_BY, APPLIED_FROM));
    return new QueryOptions(kept);
  }

  /**
   * The options that a statement resets by omitting them: {@code given} lacks them, and {@code
   * next} has another value or none.
   */
  public QueryOptions resetIn(QueryOptions next, QueryOptions given) {
    Map<String, String> reset = new HashMap<>(without(RUN, STOPPED_BY).forJob().values);
    reset.keySet().removeAll(given.values.keySet());
    reset.entrySet().removeAll(next.values.entrySet());
    return new QueryOptions(reset);
  }

  /** What to say of the options that are accepted only so that YDB's queries run. */
  public List<String> notes() {
    return values.containsKey(RESOURCE_POOL)
        ? List.of(RESOURCE_POOL + " has no effect.")
        : List.of();
  }

  public Duration checkpointInterval() {
    return Duration.parse(values.getOrDefault(CHECKPOINT_INTERVAL, "PT10S"));
  }

  public Optional<Integer> parallelism() {
    return Optional.ofNullable(values.get(PARALLELISM)).map(Integer::valueOf);
  }

  public Optional<Duration> idleAdvance() {
    return Optional.ofNullable(values.get(IDLE_ADVANCE)).map(Duration::parse);
  }

  public OnError onError() {
    return OnError.valueOf(values.getOrDefault(ON_ERROR, "FAIL"));
  }

  public LateRows lateRows() {
    return LateRows.valueOf(values.getOrDefault(LATE_EVENTS, "DROP"));
  }

  public boolean failsOnDataLoss() {
    return "FAIL".equals(values.get(ON_DATA_LOSS));
  }

  public Optional<String> deadLetterTopic() {
    return Optional.ofNullable(values.get(DEAD_LETTER_TOPIC));
  }

  public Guarantee guarantee() {
    return Guarantee.valueOf(
        values.getOrDefault(Guarantee.OPTION, "at_least_once").toUpperCase(Locale.ROOT));
  }

  public Map<String, String> flinkKeys() {
    Map<String, String> keys = new TreeMap<>(values);
    keys.keySet().removeIf(key -> !key.contains("."));
    return keys;
  }

  public QueryOptions overriddenBy(QueryOptions changes) {
    Map<String, String> merged = new HashMap<>(values);
    if (changes.values.containsKey(RUN)) {
      merged.remove(STOPPED_BY);
    }
    merged.putAll(changes.values);
    // So that starting a query which already runs is no change.
    merged.remove(RUN, "TRUE");
    if (!merged.containsKey(RUN)) {
      merged.remove(STOPPED_BY);
    }
    merged.remove(IDLE_ADVANCE, OFF);
    merged.remove(LATE_EVENTS, "DROP");
    merged.remove(DEAD_LETTER_TOPIC, "");
    merged.remove(SETUP, "");
    merged.remove(RESOURCE_POOL, "");
    merged.remove(APPLIED_FROM, "");
    return new QueryOptions(merged);
  }

  /** Each option as it would be written in a WITH clause. */
  public List<String> sql() {
    return values.entrySet().stream()
        .map(
            option ->
                keySql(option.getKey()) + " = " + valueSql(option.getKey(), option.getValue()))
        .toList();
  }

  private static String keySql(String key) {
    return key.contains(".") ? Quoting.string(key) : key;
  }

  private static String valueSql(String key, String value) {
    return Set.of(RUN, PARALLELISM, ON_ERROR, ON_DATA_LOSS, LATE_EVENTS).contains(key)
        ? value
        : Quoting.string(value);
  }

  /** Whether these options, given in an ALTER, do nothing but stop the query. */
  public boolean onlyStops() {
    return !run() && Set.of(RUN, STOPPED_BY).containsAll(values.keySet());
  }

  private QueryOptions with(String key, String value) {
    Map<String, String> more = new HashMap<>(values);
    more.put(key, value);
    return new QueryOptions(more);
  }

  private QueryOptions without(String... keys) {
    Map<String, String> fewer = new HashMap<>(values);
    fewer.keySet().removeAll(Set.of(keys));
    return new QueryOptions(fewer);
  }
}
