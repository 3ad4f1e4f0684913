package dev.streamq.plan;

import dev.streamq.ast.Quoting;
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
    merged.remove(DEAD_LETTER_TOPIC, "");
    return new QueryOptions(merged);
  }

  /** Each option as it would be written in a WITH clause. */
  public List<String> sql() {
    return values.entrySet().stream()
        .map(
            option -> {
              String key = option.getKey();
              boolean bare = Set.of(RUN, PARALLELISM, ON_ERROR, ON_DATA_LOSS).contains(key);
              return (key.contains(".") ? Quoting.string(key) : key)
                  + " = "
                  + (bare ? option.getValue() : Quoting.string(option.getValue()));
            })
        .toList();
  }

  /** Whether these options, given in an ALTER, do nothing but stop the query. */
  public boolean onlyStops() {
    return !run() && Set.of(RUN, STOPPED_BY).containsAll(values.keySet());
  }
}
