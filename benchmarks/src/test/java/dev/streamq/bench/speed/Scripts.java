package dev.streamq.bench.speed;

import dev.streamq.bench.speed.Workload.Setting;
import java.util.List;
import java.util.Map;

/** The workloads as YQL and as Flink SQL. */
final class Scripts {
  /** Without it, Flink makes up for all the checkpoints that it missed between two turns. */
  static final Map.Entry<String, String> MIN_PAUSE =
      Map.entry("execution.checkpointing.min-pause", "2s");

  private Scripts() {}

  static String streamq(Assignment job) {
    Workload workload = job.workload();
    String create =
        "CREATE STREAMING QUERY bench WITH (READ_FROM = EARLIEST, CHECKPOINT_INTERVAL = 'PT%dS', '%s' = '%s'%s%s) AS "
            .formatted(
                workload.checkpointSeconds(),
                MIN_PAUSE.getKey(),
                MIN_PAUSE.getValue(),
                workload.setting() == Setting.EXACTLY_ONCE
                    ? ", DELIVERY_GUARANTEE = 'exactly_once'"
                    : "",
                workload.setting() == Setting.TWO_SUBTASKS ? ", PARALLELISM = 2" : "");
    if (job.contender() == Contender.STREAMQ_SQL) {
      return String.join(";", tables(job)) + ";" + create + insert(workload);
    }
    String pragma =
        workload.setting() == Setting.NO_CHECKPOINTS
            ? "PRAGMA ydb.DisableCheckpoints = 'true';"
            : "";
    return create
        + "DO BEGIN "
        + pragma
        + " INSERT INTO `"
        + job.output()
        + "` "
        + yql(job)
        + "; END DO";
  }

  private static String yql(Assignment job) {
    String bids =
        "`%s` WITH (FORMAT = %s, SCHEMA (%s))"
            .formatted(job.input(), job.readsAvro() ? "avro" : "json_each_row", schema(job));
    return switch (job.workload().shape()) {
      case COPY -> "SELECT * FROM `" + job.input() + "`";
      case FILTER -> "SELECT id, auction, price FROM " + bids + " WHERE auction % 100 = 0";
      case RESHAPE ->
          "SELECT id, auction, bidder, price * 908 / 1000 AS euros, channel, url, dateTime FROM "
              + bids;
      case HOP ->
          """
          SELECT HOP_END() AS until, auction, COUNT(*) AS bids, SUM(price) AS total FROM %s
          GROUP BY auction, HOP(DateTime::FromMilliseconds(CAST(dateTime AS Uint64)), "PT5S", "PT%dS", "PT5S")
          """
              .formatted(bids, job.workload().windowSeconds());
      case EXTRACT ->
          "SELECT id, bidder.address.city AS city, note FROM " + bids + " WHERE auction % 10 = 0";
      case DEDUPLICATE, INTERVAL_JOIN ->
          throw new IllegalArgumentException("Only Flink SQL has that.");
    };
  }

  private static String schema(Assignment job) {
    Dataset.Style style = job.workload().data().style();
    return style == Dataset.Style.NESTED
        ? NestedBids.YQL
        : "id Int64, auction Int64, bidder Int64, price Int64, channel String, url String, dateTime "
            + (hasIsoTimes(job) ? "Timestamp" : "Int64")
            + (style == Dataset.Style.WIDE
                ? WideBids.columns("Int64", "String", "Double", "Bool")
                : "");
  }

  static String insert(Workload workload) {
    return "INSERT INTO results "
        + switch (workload.shape()) {
          case COPY -> "SELECT * FROM bids";
          case FILTER -> "SELECT id, auction, price FROM bids WHERE MOD(auction, 100) = 0";
          case RESHAPE ->
              "SELECT id, auction, bidder, price * 908 / 1000, channel, url, `dateTime` FROM bids";
          case HOP ->
              """
          SELECT window_end, auction, COUNT(*), SUM(price)
          FROM TABLE(HOP(TABLE bids, DESCRIPTOR(at_time), INTERVAL '5' SECOND, INTERVAL '%d' MINUTE))
          GROUP BY window_start, window_end, auction
          """
                  .formatted(workload.windowSeconds() / 60);
          case EXTRACT ->
              "SELECT id, bidder.address.city, note FROM bids WHERE MOD(auction, 10) = 0";
          case DEDUPLICATE ->
              """
          SELECT id, auction, price FROM (
            SELECT *, ROW_NUMBER() OVER (PARTITION BY pair ORDER BY read_at) AS place
            FROM (SELECT id, auction, price, read_at, id / 8 * 4 + MOD(id, 4) AS pair FROM bids))
          WHERE place = 1
          """;
          case INTERVAL_JOIN ->
              """
          SELECT a.id, b.id FROM bids a JOIN bids b ON a.auction = b.auction AND a.id <> b.id
            AND b.at_time BETWEEN a.at_time - INTERVAL '0.5' SECOND AND a.at_time
          """;
        };
  }

  static List<String> tables(Assignment job) {
    Shape shape = job.workload().shape();
    String results =
        switch (shape) {
          case COPY -> "message BYTES";
          case FILTER, DEDUPLICATE -> "id BIGINT, auction BIGINT, price BIGINT";
          case EXTRACT -> "id BIGINT, city STRING, note STRING";
          case INTERVAL_JOIN -> "id BIGINT, rival BIGINT";
          case RESHAPE ->
              "id BIGINT, auction BIGINT, bidder BIGINT, euros BIGINT, channel STRING, url STRING, `dateTime` BIGINT";
          case HOP -> "`until` TIMESTAMP(3), auction BIGINT, bids BIGINT, total BIGINT";
        };
    String time =
        switch (shape) {
          case HOP, INTERVAL_JOIN ->
              ", at_time AS TO_TIMESTAMP_LTZ(`dateTime`, 3), WATERMARK FOR at_time AS at_time - INTERVAL '5' SECOND";
          case DEDUPLICATE -> ", read_at AS PROCTIME()";
          default -> "";
        };
    return List.of(
        table(
            job,
            "bids",
            job.input(),
            columns(job) + time,
            ", 'scan.startup.mode' = 'earliest-offset'",
            Clients.CONSUMER),
        table(
            job,
            "results",
            job.output(),
            results,
            ", 'sink.delivery-guarantee' = 'at-least-once'",
            Clients.PRODUCER));
  }

  /** An expert declares only the columns that the query needs. */
  private static String columns(Assignment job) {
    Shape shape = job.workload().shape();
    if (shape == Shape.COPY) {
      return "message BYTES";
    }
    if (shape == Shape.EXTRACT) {
      return isTuned(job) ? NestedBids.NEEDED_SQL : NestedBids.SQL;
    }
    if (isTuned(job) && shape == Shape.INTERVAL_JOIN) {
      return "id BIGINT, auction BIGINT, `dateTime` BIGINT";
    }
    if (isTuned(job) && shape != Shape.RESHAPE) {
      return "auction BIGINT, price BIGINT, "
          + (shape == Shape.HOP ? "`dateTime`" : "id")
          + " BIGINT";
    }
    return "id BIGINT, auction BIGINT, bidder BIGINT, price BIGINT, channel STRING, url STRING, `dateTime` "
        + (hasIsoTimes(job) ? "TIMESTAMP_LTZ(3)" : "BIGINT")
        + (job.workload().data().style() == Dataset.Style.WIDE
            ? WideBids.columns("BIGINT", "STRING", "DOUBLE", "BOOLEAN")
            : "");
  }

  private static String table(
      Assignment job,
      String name,
      String topic,
      String columns,
      String options,
      Map<String, String> tuning) {
    StringBuilder with = new StringBuilder("'topic' = '" + topic + "', ");
    if (job.readsAvro() && topic.equals(job.input())) {
      with.append(
          "'format' = 'avro-confluent', 'avro-confluent.url' = '" + job.schemaRegistry() + "'");
    } else {
      with.append(
          job.workload().shape() == Shape.COPY
              ? "'format' = 'raw'"
              : "'format' = 'json', 'json.timestamp-format.standard' = 'ISO-8601'");
    }
    with.append(
        job.contender() == Contender.STREAMQ_SQL
            ? ", 'connector' = 'topic'"
            : ", 'connector' = 'kafka', 'properties.bootstrap.servers' = '"
                + job.kafka()
                + "'"
                + options);
    if (isTuned(job)) {
      tuning.forEach((key, value) -> with.append(", 'properties." + key + "' = '" + value + "'"));
    }
    return "CREATE TEMPORARY TABLE " + name + " (" + columns + ") WITH (" + with + ")";
  }

  static boolean isTuned(Assignment job) {
    return job.contender() == Contender.FLINK_TUNED || job.contender() == Contender.FLINK_HEAP;
  }

  private static boolean hasIsoTimes(Assignment job) {
    return job.workload().data().style() == Dataset.Style.ISO_TIMES;
  }
}
