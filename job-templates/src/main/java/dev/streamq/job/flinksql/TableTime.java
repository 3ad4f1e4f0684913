package dev.streamq.job.flinksql;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.streamq.runtime.guard.TableClock;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.ReadGroups;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.api.config.TableConfigOptions;

/**
 * What a compiled plan says of the WATERMARK of a table on Kafka.
 *
 * @param group equal for the reads that feed one operator which goes by event time, directly or
 *     through other such reads
 */
public record TableTime(TableClock clock, Duration idleTimeout, int group) {
  private static final String ABILITY = "WatermarkPushDown";
  static final Duration DEFAULT_IDLE_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration NEVER = ChronoUnit.MILLENNIA.getDuration();
  private static final Pattern DELAY =
      Pattern.compile(" [-+] INTERVAL '[^']*' (?:DAY|HOUR|MINUTE|SECOND)[A-Z0-9(), ]*");
  private static final Pattern TIME_OF_DAY =
      Pattern.compile(
          "\\$(?:CURRENT_(?:ROW_)?(?:TIME|DATE)\\w*|LOCALTIME\\w*|NOW|PROCTIME_MATERIALIZE)\\$[0-9]+");
  private static final Pattern CLOCK =
      Pattern.compile("\\$(?:CURRENT_(?:ROW_)?TIMESTAMP|LOCALTIMESTAMP|NOW|PROCTIME\\w*)\\$[0-9]+");

  /** By the index of each read that has a WATERMARK. */
  public static Map<Integer, TableTime> allOf(FlinkSqlPlan plan, Instant now) {
    List<FlinkSqlNode> nodes = FlinkSqlNode.allOf(plan);
    List<BitSet> feeding =
        nodes.stream()
            .filter(node -> node.lateness().isPresent())
            .map(TableTime::readsFeeding)
            .toList();
    Map<Integer, TableTime> times = new HashMap<>();
    for (FlinkSqlNode node : nodes) {
      JsonNode spec = specOf(node).orElse(null);
      if (spec != null) {
        int read = node.read().orElseThrow();
        times.put(
            read,
            new TableTime(
                clockOf(spec.path("watermarkExpr"), plan, now),
                idleTimeout(spec, plan),
                ReadGroups.of(read, feeding)));
      }
    }
    return times;
  }

  /** The reads with a WATERMARK that feed the node. */
  public static BitSet readsFeeding(FlinkSqlNode node) {
    BitSet reads = new BitSet();
    node.upstream().stream()
        .filter(scan -> specOf(scan).isPresent())
        .forEach(scan -> reads.set(scan.read().orElseThrow()));
    return reads;
  }

  /**
   * Removes from a copy of a plan what would make Flink decide by itself that a partition is idle.
   */
  static void removeIdleness(FlinkSqlPlan copy) {
    for (FlinkSqlNode node : FlinkSqlNode.allOf(copy)) {
      specOf(node)
          .ifPresent(
              spec -> ((ObjectNode) spec).put("idleTimeoutMillis", -1).remove("watermarkParams"));
    }
  }

  private static Optional<JsonNode> specOf(FlinkSqlNode node) {
    return node.json()
        .at("/scanTableSource/abilities")
        .valueStream()
        .filter(ability -> node.read().isPresent() && ability.path("type").asText().equals(ABILITY))
        .findFirst();
  }

  private static TableClock clockOf(JsonNode expression, FlinkSqlPlan plan, Instant now) {
    boolean hasZone = expression.path("type").toString().contains("LOCAL");
    boolean readsClock =
        expression.findParents("internalName").stream().anyMatch(TableTime::readsClock);
    ZoneId zone =
        ZoneId.of(plan.settings().getOrDefault(TableConfigOptions.LOCAL_TIME_ZONE.key(), "UTC"));
    return TableClock.of(delayOf(expression), readsClock, hasZone ? ZoneOffset.UTC : zone, now);
  }

  /**
   * What a scan's event time is computed from, apart from its delay. Empty if it has no WATERMARK.
   */
  public static String timeOf(FlinkSqlNode scan) {
    JsonNode schema = scan.table().at("/resolvedTable/schema");
    String expression = schema.at("/watermarkSpecs/0/expression/serializableString").asText();
    return DELAY.matcher(expression).replaceAll("")
        + schema
            .path("columns")
            .valueStream()
            .filter(column -> expression.contains("`" + column.path("name").asText() + "`"))
            .map(
                column ->
                    List.of(
                            column.path("dataType"),
                            column.path("metadataKey"),
                            column.at("/expression/serializableString"))
                        .toString())
            .collect(joining());
  }

  /** Whether the scan's watermark is its rows' time, less a constant. */
  public static boolean followsRows(FlinkSqlNode scan) {
    JsonNode spec = scan.table().at("/resolvedTable/schema/watermarkSpecs/0");
    return DELAY
        .matcher(spec.at("/expression/serializableString").asText())
        .replaceAll("")
        .equals("`" + spec.path("rowtimeAttribute").asText() + "`");
  }

  /** Whether an expression anywhere in this part of a plan gives the time of day. */
  public static boolean hasTimeOfDay(JsonNode part) {
    return part.findParents("internalName").stream()
        .anyMatch(
            call -> {
              String name = call.path("internalName").asText();
              return TIME_OF_DAY.matcher(name).matches()
                  || (name.startsWith("$UNIX_TIMESTAMP$") && call.path("operands").isEmpty())
                  || hasTimeOfDay(call.path("operands"));
            });
  }

  private static boolean readsClock(JsonNode call) {
    String name = call.path("internalName").asText();
    return CLOCK.matcher(name).matches()
        || (name.startsWith("$UNIX_TIMESTAMP$") && call.path("operands").isEmpty())
        || call.path("operands").valueStream().anyMatch(TableTime::readsClock);
  }

  /** The sum of the constant intervals that the expression subtracts last. */
  private static long delayOf(JsonNode expression) {
    int sign =
        Map.of("$-$1", 1, "$+$1", -1).getOrDefault(expression.path("internalName").asText(), 0);
    JsonNode interval = expression.at("/operands/1");
    boolean isConstant =
        interval.path("kind").asText().equals("LITERAL")
            && interval.path("type").asText().matches("INTERVAL (?:DAY|HOUR|MINUTE|SECOND).*");
    return sign != 0 && isConstant
        ? sign * interval.path("value").asLong() + delayOf(expression.at("/operands/0"))
        : 0;
  }

  /** The table's option comes before the query's setting. As in Flink, 0 turns idleness off. */
  private static Duration idleTimeout(JsonNode spec, FlinkSqlPlan plan) {
    long own = spec.at("/watermarkParams/sourceIdleTimeout").asLong(-1);
    Duration timeout =
        own >= 0
            ? Duration.ofMillis(own)
            : Configuration.fromMap(plan.settings())
                .getOptional(ExecutionConfigOptions.TABLE_EXEC_SOURCE_IDLE_TIMEOUT)
                .orElse(DEFAULT_IDLE_TIMEOUT);
    return timeout.isZero() ? NEVER : timeout;
  }
}
