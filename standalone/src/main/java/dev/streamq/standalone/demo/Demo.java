package dev.streamq.standalone.demo;

import static java.util.Objects.requireNonNull;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.kafka.Topics;
import dev.streamq.standalone.embedded.EmbeddedBroker;
import dev.streamq.standalone.embedded.Logging;
import dev.streamq.standalone.embedded.Ports;
import dev.streamq.standalone.shell.GatewaySession;
import dev.streamq.standalone.shell.OutputFormat;
import dev.streamq.standalone.shell.ScriptRunner;
import dev.streamq.yql.ast.Messages;
import dev.streamq.yql.ast.TopicName;
import dev.streamq.yql.parser.Script;
import dev.streamq.yql.parser.ScriptStatement;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;

/** The steps of the demo. Each claim that it prints is checked against what the engine wrote. */
public final class Demo {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final TopicName CLICKS = new TopicName(null, "clicks", new SourcePosition(1, 1));
  private static final String RESULTS = "PREVIEW SELECT * FROM clicks_per_minute";

  private static final String QUERY =
      """
      CREATE STREAMING QUERY count_clicks
      WITH (CHECKPOINT_INTERVAL = "PT1S", DELIVERY_GUARANTEE = "exactly_once") AS
      DO BEGIN
        INSERT INTO clicks_per_minute
        SELECT DateTime::Format("%H:%M")(HOP_START()) AS minute, COUNT(*) AS clicks
        FROM clicks WITH (FORMAT = json_each_row, SCHEMA = (page String, ts Timestamp))
        GROUP BY HOP(ts, "PT1M", "PT1M", "PT0S");
      END DO;""";

  private final PrintWriter out;
  private final EngineProcess engine;
  private final Topics topics;
  private final List<String> expected = new ArrayList<>();
  private int second;

  private Demo(PrintWriter out, EngineProcess engine, String kafka) {
    this.out = out;
    this.engine = engine;
    this.topics = new Topics(new DataSources(kafka, name -> Optional.empty()));
  }

  public static void run(PrintWriter out) throws Exception {
    Path directory = Files.createTempDirectory("streamq-demo");
    Logging.toFile(directory.resolve("broker.log"));
    int port = Ports.free();
    EngineProcess engine = new EngineProcess(directory, Ports.HOST + ":" + port);
    // A hook, so that Ctrl-C, too, leaves no process and no files.
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  engine.close();
                  FileUtils.deleteDirectoryQuietly(directory.toFile());
                }));
    out.println(
        "1. Starting a Kafka broker, and the engine (Flink and its SQL gateway) as a second process.");
    try (EmbeddedBroker broker = new EmbeddedBroker(directory.resolve("kafka"), port);
        engine) {
      new Demo(out, engine, broker.address()).tell();
    }
  }

  private void tell() throws IOException, InterruptedException {
    GatewaySession session = engine.start();
    heading("2. A query that counts clicks by the minute.");
    show(session, "CREATE TOPIC clicks;\nCREATE TOPIC clicks_per_minute;\n" + QUERY);
    click(0, 5);
    click(1, 3);
    expect(session, 0, 5);
    out.println(
        "Minute 12:01 is still open. Its 3 clicks exist only as window state in the checkpoint.");
    awaitCheckpoint(session);

    heading(
        "3. Killed the engine with SIGKILL (process " + engine.kill() + "). Clicks keep coming.");
    click(1, 4);
    click(2, 2);
    out.println("Starting it again. Nobody tells it about the query.");
    session = engine.start();
    expect(session, 1, 3 + 4);
    out.println(
        "12:01 has all 7: 3 from before the crash and 4 from during it. Nothing came twice.");

    heading(
        "4. The running query is changed to count the last three minutes. EXPLAIN says what that takes.");
    lengthenWindows(session);

    heading(
        "5. DROP discards the checkpoint: the offsets, and the click in the open minute 12:03.");
    dropAndCreateAgain(session);
    heading("6. A join in Flink SQL is changed while messages flow.");
    new JoinChange(this, out, topics).tell(session);
    heading("Done. Next: bin/streamq up, and bin/streamq sql beside it.");
  }

  private void lengthenWindows(GatewaySession session) throws InterruptedException {
    String alter =
        "ALTER STREAMING QUERY count_clicks AS\n"
            + QUERY
                .substring(QUERY.indexOf("DO BEGIN"))
                .replace("\"PT1M\", \"PT0S\"", "\"PT3M\", \"PT0S\"");
    explainAndRun(session, alter);
    click(3, 1);
    expect(session, 0, 5 + 7 + 2);
    out.println(
        "The first long window, from 12:00, is complete: it has all 14, though 12 were in windows that had closed.");
  }

  void explainAndRun(GatewaySession session, String alter) throws InterruptedException {
    out.println("> EXPLAIN " + alter.lines().findFirst().orElseThrow() + " ... (as below)");
    Map<String, @Nullable String> explanation = session.query("EXPLAIN " + alter).get(0);
    out.println(explanation.get("verdict") + ": " + explanation.get("reason"));
    show(session, alter);
  }

  private void dropAndCreateAgain(GatewaySession session) throws InterruptedException {
    awaitCheckpoint(session);
    out.println("> DROP STREAMING QUERY count_clicks;");
    int stoppedAt = number(session.query("DROP STREAMING QUERY count_clicks"), "offset");
    out.println("It stopped at offset " + stoppedAt + ".");
    click(3, 3);
    out.println("> CREATE STREAMING QUERY count_clicks ... (as above)");
    new ScriptRunner(session, OutputFormat.TABLE, new PrintWriter(Writer.nullWriter()))
        .run(QUERY, null);
    int startedAt =
        number(session.query("DESCRIBE STREAMING QUERY count_clicks"), "checkpoint_offset");
    out.println("The new query starts at the topic's end, offset " + startedAt + ". It skipped:");
    List<Map<String, @Nullable String>> clicks = session.query("PREVIEW SELECT * FROM clicks");
    IntStream.range(stoppedAt, startedAt)
        .forEach(
            offset -> out.println("  offset " + offset + ": " + clicks.get(offset).get("Data")));
    click(3, 1);
    click(4, 1);
    expect(session, 3, 1);
    out.println("12:03 counts only the click that came after the new CREATE.");
  }

  private void click(int minute, int count) {
    topics.insert(
        CLICKS,
        Messages.ofData(
            IntStream.range(0, count)
                .mapToObj(
                    i ->
                        String.format(
                            Locale.ROOT,
                            "{\"page\":\"/home\",\"ts\":\"2026-01-01T12:%02d:%02dZ\"}",
                            minute,
                            second++))
                .toList()));
    out.println(
        "Sent " + count + (count == 1 ? " click" : " clicks") + " in minute 12:0" + minute + ".");
  }

  /** Waits for one more result, prints all of them, and fails unless they are the right ones. */
  private void expect(GatewaySession session, int minute, int clicks) throws InterruptedException {
    expected.add("{\"minute\":\"12:0" + minute + "\",\"clicks\":" + clicks + "}");
    List<String> found =
        await(session, RESULTS, rows -> rows.size() >= expected.size()).stream()
            .map(row -> String.valueOf(row.get("Data")))
            .toList();
    show(session, RESULTS + ";");
    if (!found.equals(expected)) {
      throw StreamQException.invalid("The results should have been " + expected + ".");
    }
  }

  private static void awaitCheckpoint(GatewaySession session) throws InterruptedException {
    await(session, "SHOW STREAMING QUERIES", rows -> "0".equals(rows.get(0).get("lag")));
  }

  static List<Map<String, @Nullable String>> await(
      GatewaySession session, String statement, Predicate<List<Map<String, @Nullable String>>> done)
      throws InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (System.nanoTime() < deadline) {
      List<Map<String, @Nullable String>> rows = session.query(statement);
      if (done.test(rows)) {
        return rows;
      }
      Thread.sleep(200);
    }
    throw new StreamQException(
        StreamQException.Code.UNAVAILABLE,
        "The query made no progress: " + session.query("SHOW STREAMING QUERIES"));
  }

  void show(GatewaySession session, String script) throws InterruptedException {
    for (ScriptStatement statement : Script.split(script)) {
      out.println("> " + statement.text().replace("\n", "\n  ") + ";");
      OutputFormat.TABLE.print(session, statement.text(), out);
    }
  }

  private void heading(String text) {
    out.println(System.lineSeparator() + text);
  }

  private static int number(List<Map<String, @Nullable String>> rows, String column) {
    return Integer.parseInt(requireNonNull(rows.get(0).get(column)));
  }
}
