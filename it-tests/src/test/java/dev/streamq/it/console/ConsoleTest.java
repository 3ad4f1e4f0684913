package dev.streamq.it.console;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COPY;
import static dev.streamq.it.harness.Queries.OFTEN;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.streamq.it.harness.Browser;
import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Queries;
import dev.streamq.it.harness.Workspace;
import dev.streamq.standalone.embedded.Ports;
import dev.streamq.yql.ast.Quoting;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The console in a real browser. */
@Tag("browser")
class ConsoleTest extends EngineTest {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";
  private static final int LAPTOP = 1280;
  private static final int PHONE = 375;
  private static final String JSON_COPY =
      "DO BEGIN\n  INSERT INTO $out SELECT item, n\n  FROM $in WITH (FORMAT = json_each_row, SCHEMA (item String, n Int64));\nEND DO";

  private static Browser browser;

  @BeforeAll
  static void startBrowser() {
    browser = new Browser(Workspace.newDirectory("browser"));
  }

  @AfterAll
  static void stopBrowser() {
    browser.close();
  }

  @BeforeEach
  void openConsole() {
    browser.emulate(LAPTOP, false);
    browser.open(engine.gateway().resolve("/"));
  }

  @AfterEach
  void nothingFailedOrBecameMarkup() {
    assertThat(browser.evaluate("return document.querySelectorAll('main img').length").asInt())
        .isZero();
    browser.evaluate("if (location.pathname === '/console') sessionStorage.clear()");
    browser.open(URI.create("about:blank"));
    // A dropped query's page goes on asking for it.
    assertThat(browser.errors()).allMatch(error -> error.matches(".*/api/query\\?name=.* 404 .*"));
  }

  @Test
  void followsAQueryAndStopsAndStartsIt() {
    String name = MARKUP + " `a&b=#?/ +%";
    browser.awaitText("#queries", "no queries yet");
    sql.run(
        "CREATE STREAMING QUERY "
            + Quoting.name(name)
            + " WITH ("
            + OFTEN
            + ") AS "
            + COPY.replace("END DO", "/* " + MARKUP + " */ END DO"));
    browser.awaitText("#queries .badge", "RUNNING");
    assertThat(browser.texts("#queries a")).containsExactly(name);

    browser.click("#queries a");
    browser.awaitText("h1", name);
    browser.awaitText("#text", "/* " + MARKUP + " */");
    browser.awaitText("#checkpoints", "COMPLETED");
    browser.awaitText("#events", "STARTED");
    String job = sql.show("%").get("job_id");
    assertThat(browser.evaluate("return document.querySelector('#job a').href").asText())
        .isEqualTo(engine.flink().address() + "/#/job/running/" + job + "/overview");
    eventually(
        () -> {
          kafka.send(in, "load");
          assertThat(browser.texts("#throughput .u-value")).hasSize(3).doesNotContain("0", "–");
        });

    browser.click("#switch");
    browser.awaitText("#status", "STOPPED");
    sql.awaitStatus("%", "STOPPED");
    kafka.send(in, 0, Kafka.numbers(1, 777));
    String lag = sql.show("%").get("lag");
    browser.awaitText("#partitions", lag);
    browser.awaitText("#lag .u-value", lag);
    assertThat(
            browser
                .evaluate(
                    """
        const plot = document.querySelector('#lag canvas');
        const pixels = plot.getContext('2d').getImageData(0, 0, plot.width, plot.height).data;
        return pixels.some((red, i) => i % 4 === 0 && pixels[i + 2] - red > 70 && pixels[i + 3] === 255);
        """)
                .asBoolean())
        .as("a coloured line is drawn")
        .isTrue();

    browser.awaitText("#switch", "Start");
    browser.click("#switch");
    browser.awaitText("#status", "RUNNING");
    eventually(() -> assertThat(kafka.values(out)).contains("777"));
  }

  @Test
  void aPageOfAnotherOriginCanNeitherRunAStatementNorCancelAJob() throws IOException {
    sql.run("CREATE STREAMING QUERY $q AS " + COPY);
    String job = jobId();
    HttpServer site = HttpServer.create(new InetSocketAddress(Ports.HOST, 0), 0);
    site.createContext(
        "/",
        exchange -> {
          exchange.getResponseHeaders().add("Content-Type", "text/html");
          exchange.sendResponseHeaders(200, -1);
          exchange.close();
        });
    site.start();
    try {
      browser.open(URI.create("http://" + Ports.HOST + ":" + site.getAddress().getPort()));
      String script =
          """
          const tried = (url, options) => fetch(url, options).then(answer => answer.status, () => 'blocked');
          return Promise.all([tried(arguments[0], {method: 'POST', body: '{}'}), tried(arguments[1], {mode: 'no-cors'})]);
          """;
      assertThat(
              browser
                  .evaluate(
                      script,
                      engine.gateway() + "/v1/sessions",
                      engine.flink().address() + "/jobs/" + job + "/yarn-cancel")
                  .get(0)
                  .asText())
          .isEqualTo("blocked");
    } finally {
      site.stop(0);
    }
    assertThat(browser.errors()).isNotEmpty();
    assertThat(engine.flink().get("/jobs/" + job + "/status").path("status").asText())
        .isEqualTo("RUNNING");
  }

  @Test
  void runsScriptsAndPointsAtErrors() {
    kafka.send(in, MARKUP);
    run("SET 'a.b' = 'kept';\nPREVIEW SELECT Data, NULL AS n, 9007199254740993 AS big FROM $in");
    eventually(
        () ->
            assertThat(browser.texts("#results td"))
                .containsExactly(MARKUP, "NULL", "9007199254740993"));

    run("SET;\n\n  PREVIEW SELECT Dta FROM $in;\nSHOW TOPICS");
    browser.awaitText("#mistake", "line 3, column 18: Unknown column `Dta`");
    browser.awaitText("#results", "The statement before it ran. The one after it did not.");
    assertThat(browser.texts("#results td")).contains("kept");
    assertThat(browser.texts("#mistake mark")).containsExactly("Dta");
    browser.awaitText(".ace_gutter-cell.mistaken", "3");
    assertThat(browser.texts("#script .ace_keyword")).contains("PREVIEW", "FROM");
    look("sql");

    browser.reload();
    browser.awaitText("#script", "PREVIEW SELECT Dta");
    browser.click("#history tr:nth-child(2) button");
    browser.awaitText("#script", "9007199254740993");
  }

  @Test
  void completesNamesAndRunsTheSelectionByKeyboard() {
    kafka.send(in, "{\"quantity\": 7}");
    browser.click("#to-sql");
    browser.paste("#script", "DROP TOPIC " + out + ";\nPREVIEW SELECT * FROM ");
    browser.press(in.substring(0, in.length() - 1));
    browser.awaitText(".ace_autocomplete", in);
    browser.press(Browser.TAB);
    browser.awaitText("#script", "FROM " + in);
    browser.press(" WITH (FORMAT = json_each_row, SCHEMA (quant");
    browser.awaitText(".ace_autocomplete", "quantity");
    look("completion");
    browser.press(Browser.TAB + " Int64))");
    browser.evaluate("ace.edit('script').selection.selectLineStart()");
    browser.awaitText("#run", "Run selection");
    browser.pressWithControl(Browser.ENTER);
    eventually(() -> assertThat(browser.texts("#results td")).containsExactly("7"));
    assertThat(kafka.topics()).contains(out);

    browser.press(Browser.ESCAPE + Browser.TAB);
    assertThat(
            browser
                .evaluate("return document.activeElement.closest('#results') != null")
                .asBoolean())
        .as("the focus has left the editor")
        .isTrue();
  }

  @Test
  void aResultWithoutEndIsFollowedOrCut() {
    run("PREVIEW SELECT Data FROM $in FOLLOW");
    browser.awaitText("#results", "waiting for more");
    kafka.send(in, "first", "second");
    eventually(() -> assertThat(browser.texts("#results td")).containsExactly("second", "first"));
    browser.click("#stop");
    browser.awaitText("#results", "until it was stopped");

    run("CREATE TEMPORARY TABLE g (n INT) WITH ('connector' = 'datagen'); SELECT n FROM g");
    browser.awaitText("#results", "the first 1000 are shown");
    eventually(() -> assertThat(engine.flink().liveJobs()).isEmpty());
  }

  @Test
  void aTopicLeadsToAQueryWhoseDropIsAskedAbout() {
    kafka.send(in, "{\"item\": \"" + MARKUP + "\", \"n\": 2}");
    browser.click("#to-topics");
    browser.awaitText("#topics", in);
    look("topics");
    browser.click("#topics a[href$='=" + in + "']");
    browser.awaitText("#schema", "(item String, n Int64)");
    browser.awaitText("#topic td", MARKUP);
    look("topic");
    browser.click("#start-query");
    browser.click("#run");
    browser.awaitText("#results td", MARKUP);
    eventually(() -> assertThat(browser.texts("#results .good")).hasSize(2));
    kafka.send(in, "{\"item\": \"tea\", \"n\": 3}");
    eventually(
        () -> assertThat(kafka.values(in + "_out")).containsExactly("{\"item\":\"tea\",\"n\":3}"));

    sql.run("CREATE STREAMING QUERY $q AS DO BEGIN INSERT INTO $out SELECT * FROM $in_out END DO");
    browser.click("#to-flow");
    eventually(
        () ->
            assertThat(browser.texts("#flow text.name"))
                .containsExactlyInAnyOrder(in, in + "_query", in + "_out", sql.expand("$q"), out));
    look("flow");
    browser.click("#to-queries");
    browser.awaitText("#queries", in + "_query");
    look("queries");

    run("DROP STREAMING QUERY $q");
    browser.awaitText("dialog", "Its offsets");
    browser.press(Browser.ENTER);
    browser.awaitText("#results", "was not run");
    sql.awaitStatus("$q", "RUNNING");
    browser.click("#run");
    browser.click("#confirm");
    browser.awaitText("#results th", "offset");
    openQuery();
    browser.awaitText("#notices", "has been dropped");
  }

  @Test
  void aBadMessageIsShownSetAsideAndRedriven() {
    sql.run(Queries.create(OFTEN, JSON_COPY));
    kafka.send(in, "{\"item\":\"tea\",\"n\":\"two\"}");
    openQuery();
    browser.awaitText("#status", "FAILED");
    browser.awaitText("#notices .bad", " UTC: ");
    browser.click("#switch");
    browser.awaitText("dialog", "offset 0");
    look("bad-record");
    browser.click("#set-aside");
    browser.awaitText("#notices", "Skipped 1 bad record");
    eventually(() -> assertThat(kafka.values(sql.expand("$q_dead"))).hasSize(1));
    browser.click("#events button");
    browser.click("dialog summary");
    browser.awaitText("dialog .hex", "7b 22 69 74 65 6d");
    look("message");
    browser.press(Browser.ESCAPE);

    browser.click("#to-edit");
    String alter = sql.expand("ALTER STREAMING QUERY $q AS\n" + JSON_COPY);
    browser.awaitText("#body", "n Int64");
    browser.paste("#body", alter.replace("item, n", "itme, n"));
    browser.click("#explain");
    browser.awaitText("#mistake mark", "itme");
    browser.paste("#body", alter.replace("n Int64", "n String"));
    browser.click("#explain");
    browser.awaitText("#verdict", "KEEP_STATE");
    browser.awaitText("#review .added", "n String");
    look("edit");
    assertThat(sql.run("SHOW CREATE STREAMING QUERY $q").get(0).get("statement"))
        .contains("n Int64");
    browser.click("#apply");
    browser.awaitText("#review", "has been applied");
    browser.click("#to-revisions");
    browser.awaitText("#revisions .removed", "n Int64");
    look("revisions");

    browser.click("#redrive");
    browser.click("#confirm");
    browser.awaitText("#outcome", "processed: 1");
    awaitOutput("{\"item\":\"tea\",\"n\":\"two\"}");
  }

  @Test
  void aPlanHasLiveRatesAndItsStateCanBeSeen() {
    sql.run(Queries.TABLES + Queries.create(OFTEN, Queries.COUNT));
    topic("$hops", 1);
    sql.run("CREATE STREAMING QUERY $yql WITH (" + OFTEN + ") AS " + Queries.HOP_COUNT);
    AtomicInteger seconds = new AtomicInteger();
    for (String query : List.of("$q", "$yql")) {
      browser.open(engine.gateway().resolve(sql.expand("/console#/query?name=" + query)));
      eventually(
          () -> {
            kafka.send(in, "north," + 1000 * seconds.incrementAndGet());
            assertThat(browser.texts("#plan text"))
                .anyMatch(text -> text.matches("Read · (?!0/).*/s"))
                .anyMatch(text -> text.matches("Write · (?!0/).*/s"));
          });
      look("overview-" + query.substring(1));
    }
    browser.click("#to-state");
    browser.awaitText("#stored", "UTC");
    browser.click("#look");
    browser.awaitText("#state td", "north");
    look("state");

    browser.click("#drop");
    browser.awaitText("dialog", "The state of");
    look("drop");
    browser.click("#confirm");
    browser.awaitText("#notices", "has been dropped");
    browser.awaitText("#outcome", in + ":0:");
  }

  private void openQuery() {
    browser.open(engine.gateway().resolve(sql.expand("/console#/query?name=$q")));
  }

  private void run(String script) {
    browser.click("#to-sql");
    browser.paste("#script", sql.expand(script));
    browser.click("#run");
  }

  /** The page must fit a phone too. */
  private void look(String name) {
    browser.photograph(name);
    browser.emulate(PHONE, true);
    eventually(
        () ->
            assertThat(browser.evaluate("return document.documentElement.scrollWidth").asInt())
                .as(name)
                .isLessThanOrEqualTo(PHONE));
    browser.photograph(name + "-phone");
    browser.emulate(LAPTOP, false);
  }
}
