package dev.streamq.it.console;

import static dev.streamq.it.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.gateway.endpoint.access.Token;
import dev.streamq.it.harness.Browser;
import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Proxy;
import dev.streamq.it.harness.Queries;
import dev.streamq.it.harness.Sql;
import dev.streamq.it.harness.UpProcess;
import dev.streamq.it.harness.Workspace;
import dev.streamq.standalone.embedded.Ports;
import dev.streamq.standalone.shell.Gateway;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The console of a gateway with tokens, while that gateway, Flink or Kafka is away. */
@Tag("browser")
class ConsoleOutageTest extends EngineTest {
  private static final String ADMIN = "a".repeat(20);
  private static final String VIEWER = "v".repeat(20);

  @Test
  void eachOutageIsNamedAndItsNoticeGoesWithIt() throws IOException {
    Path directory = Workspace.newDirectory("outage");
    Path tokens =
        Files.writeString(
            directory.resolve("tokens"), "deploy admin " + ADMIN + "\nwall viewer " + VIEWER);
    try (Proxy toFlink = new Proxy(engine.flink().address().getPort());
        UpProcess up =
            new UpProcess(
                directory,
                "--kafka",
                kafka.address(),
                "--flink",
                Ports.HOST + ":" + toFlink.port(),
                "--token-file",
                tokens.toString());
        Sql admin = new Sql(new Gateway(up.gateway(), Token.of(ADMIN, "")), "");
        Browser browser = new Browser(directory)) {
      admin.run(
          sql.expand(
              "CREATE STREAMING QUERY q AS "
                  + Queries.COPY
                  + "; CREATE EXTERNAL DATA SOURCE away WITH (SOURCE_TYPE = 'Kafka', LOCATION = '"
                  + Ports.HOST
                  + ":"
                  + Ports.free()
                  + "')"));
      try {
        open(browser, up, VIEWER, "query?name=q");
        browser.awaitText("#status", "RUNNING");
        assertThat(browser.texts("#switch, #drop, #to-edit")).isEmpty();
        open(browser, up, VIEWER, "topic?name=" + in);
        browser.awaitText("#topic", "has the role viewer");

        open(browser, up, ADMIN, "topics");
        browser.awaitText("#topics a", in);
        browser.awaitText("#topics .bad", Ports.HOST);
        browser.photograph("kafka-away");

        open(browser, up, ADMIN, "query?name=q");
        toFlink.cut();
        browser.awaitText("#status", "UNKNOWN");
        browser.photograph("flink-away");
        toFlink.heal();
        browser.awaitText("#status", "RUNNING");

        up.child().signal("STOP");
        browser.awaitText("#connection", "may be out of date");
        browser.photograph("gateway-frozen");
        up.child().signal("CONT");
        eventually(() -> assertThat(browser.texts("#connection")).containsExactly(""));

        loseInTheMiddleOfAScript(browser, up);
      } finally {
        up.close();
        engine.flink().liveJobs().forEach(job -> engine.flink().cancel(job.path("jid").asText()));
        eventually(() -> assertThat(engine.flink().liveJobs()).isEmpty());
      }
    }
  }

  private void loseInTheMiddleOfAScript(Browser browser, UpProcess up) {
    browser.click("#to-sql");
    browser.paste("#script", "SHOW TOPICS;\nPREVIEW SELECT * FROM " + in + " FOLLOW;\nSHOW TOPICS");
    browser.click("#run");
    browser.awaitText("#results", "waiting for more");
    up.close();
    browser.awaitText(
        "#results",
        "The statement at line 2 may or may not have run. The statement before it ran. The one after it did not.");

    browser.click("#to-queries");
    browser.awaitText("#connection", "does not answer");
  }

  private static void open(Browser browser, UpProcess up, String token, String page) {

    browser.open(URI.create("about:blank"));
    browser.open(
        URI.create(
            "http://anyone:" + token + "@" + up.gateway().getAuthority() + "/console#/" + page));
  }
}
