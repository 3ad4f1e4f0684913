package dev.streamq.standalone.demo;

import static java.util.Objects.requireNonNull;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.job.kafka.Topics;
import dev.streamq.standalone.shell.GatewaySession;
import dev.streamq.yql.ast.Messages;
import dev.streamq.yql.ast.TopicName;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The demo's last step: a join is changed while messages flow, and the result is checked. */
final class JoinChange {
  private static final long START = Instant.parse("2026-01-01T12:00:00Z").toEpochMilli();

  /** In seconds of event time. An order is placed each second. */
  private static final int SLOW_PAYMENT = 40;

  private static final String TABLES =
      """
      CREATE TOPIC orders;
      CREATE TOPIC payments;
      CREATE TOPIC paid;
      CREATE TABLE orders (id INT, ms BIGINT, ts AS TO_TIMESTAMP_LTZ(ms, 3), WATERMARK FOR ts AS ts)
      WITH ('connector' = 'kafka', 'topic' = 'orders', 'format' = 'csv');
      CREATE TABLE payments WITH ('topic' = 'payments') LIKE orders;
      CREATE TABLE paid (id INT, bound INT) WITH ('connector' = 'kafka', 'topic' = 'paid', 'format' = 'csv');
      """;

  private static final String BODY =
      """
      INSERT INTO paid SELECT o.id, %1$d FROM orders AS o JOIN payments AS p
      ON p.id = o.id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '%1$d' SECOND""";

  private final Demo demo;
  private final PrintWriter out;
  private final Topics topics;
  private int orders;

  JoinChange(Demo demo, PrintWriter out, Topics topics) {
    this.demo = demo;
    this.out = out;
    this.topics = topics;
  }

  void tell(GatewaySession session) throws InterruptedException {
    demo.show(session, TABLES + "CREATE STREAMING QUERY match_payments AS\n" + BODY.formatted(10));
    order(100);
    out.println(
        "Even orders are paid at once, and odd ones after 40 s, which is too late for this join. Orders keep coming.");
    ScheduledExecutorService shop = Executors.newSingleThreadScheduledExecutor();
    try {
      var unused = shop.scheduleWithFixedDelay(() -> order(1), 0, 50, TimeUnit.MILLISECONDS);
      demo.explainAndRun(session, "ALTER STREAMING QUERY match_payments AS\n" + BODY.formatted(60));
    } finally {
      shop.shutdown();
      shop.awaitTermination(1, TimeUnit.MINUTES);
    }
    order(2 * SLOW_PAYMENT);
    check(session);
  }

  private synchronized void order(int count) {
    List<String> placed = new ArrayList<>();
    List<String> paid = new ArrayList<>();
    for (int id = orders; id < orders + count; id++) {
      long now = START + 1000L * id;
      placed.add(id + "," + now);
      if (id % 2 == 0 || id >= SLOW_PAYMENT) {
        paid.add((id % 2 == 0 ? id : id - SLOW_PAYMENT) + "," + now);
      }
    }
    orders += count;
    send("orders", placed);
    send("payments", paid);
  }

  private void send(String topic, List<String> lines) {
    topics.insert(new TopicName(null, topic, new SourcePosition(1, 1)), Messages.ofData(lines));
  }

  private synchronized void check(GatewaySession session) throws InterruptedException {
    int lastSlow = (orders - SLOW_PAYMENT - 2) | 1;
    Function<List<Map<String, @Nullable String>>, List<int[]>> parse =
        rows ->
            rows.stream()
                .map(
                    row ->
                        Stream.of("id", "bound")
                            .mapToInt(column -> Integer.parseInt(requireNonNull(row.get(column))))
                            .toArray())
                .toList();
    List<int[]> paid =
        parse.apply(
            Demo.await(
                session,
                "PREVIEW SELECT * FROM paid",
                rows ->
                    parse.apply(rows).stream()
                            .filter(row -> row[0] == lastSlow || row[0] == ((orders - 1) & ~1))
                            .count()
                        == 2));
    int firstSlow =
        paid.stream().mapToInt(row -> row[0]).filter(id -> id % 2 == 1).min().orElseThrow();
    int lastOfOld =
        paid.stream().filter(row -> row[1] == 10).mapToInt(row -> row[0]).max().orElseThrow();
    List<Integer> expected =
        IntStream.range(0, orders)
            .filter(id -> id % 2 == 0 || (id >= firstSlow && id <= lastSlow))
            .boxed()
            .toList();
    if (firstSlow > lastOfOld
        || !paid.stream().map(row -> row[0]).sorted().toList().equals(expected)) {
      throw StreamQException.invalid("The paid orders should have been " + expected + ".");
    }
    out.println(
        "The old join went on up to order "
            + lastOfOld
            + ". No order is missing, and none came twice.");
    out.println(
        "The new join has the slow payments from order "
            + firstSlow
            + " on: that order was placed before the change, and the old join had forgotten it.");
  }
}
