package dev.streamq.it.harness;

import static dev.streamq.it.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.streamq.standalone.embedded.Ports;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Headless Chromium, driven through the WebDriver protocol. Elements are named by CSS selectors.
 */
public final class Browser implements AutoCloseable {
  public static final String ENTER = "\uE007";
  public static final String TAB = "\uE004";
  public static final String ESCAPE = "\uE00C";
  private static final String CONTROL = "\uE009";

  private final Path directory;
  private final Child driver;
  private final Web web;
  private final String session;

  public Browser(Path directory) {
    this.directory = directory;
    int port = Ports.free();
    driver =
        new Child(directory, "chromedriver", Map.of(), List.of("chromedriver", "--port=" + port));
    driver.awaitOutput("started successfully");
    web = new Web(URI.create("http://" + Ports.HOST + ":" + port));
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE " + Ports.HOST,
                "--window-size=1280,1200",
                "--user-data-dir=" + directory.resolve("profile")));
    if (System.getProperty("user.name").equals("root")) {
      // Chromium refuses to start its sandbox as root.
      flags.add("--no-sandbox");
    }
    Map<String, Object> wanted =
        Map.of(
            "goog:chromeOptions",
            Map.of("args", flags),
            "goog:loggingPrefs",
            Map.of("browser", "SEVERE"));
    session =
        "/session/"
            + web.json("POST", "/session", Map.of("capabilities", Map.of("alwaysMatch", wanted)))
                .at("/value/sessionId")
                .asText();
  }

  public void open(URI address) {
    post("/url", Map.of("url", address.toString()));
  }

  /** Runs the body of a function in the page, and returns its result. */
  public JsonNode evaluate(String script, Object... arguments) {
    return post("/execute/sync", Map.of("script", script, "args", arguments));
  }

  /** Of each visible element that matches. */
  public List<String> texts(String selector) {
    return evaluate(
            "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility()).map(e => e.textContent)",
            selector)
        .valueStream()
        .map(JsonNode::asText)
        .toList();
  }

  public void awaitText(String selector, String text) {
    eventually(
        () ->
            assertThat(texts(selector))
                .as(selector)
                .anyMatch(found -> found.contains(text), "contains " + text));
  }

  public void click(String selector) {
    eventually(() -> post(element(selector + ":not(:disabled)") + "/click", Map.of()));
  }

  /** Replaces what the element holds. */
  public void type(String selector, String keys) {
    eventually(() -> post(element(selector) + "/clear", Map.of()));
    post(element(selector) + "/value", Map.of("text", keys));
  }

  /** Presses each key in turn, wherever the focus is. */
  public void press(String keys) {
    act(
        keys.chars()
            .mapToObj(Character::toString)
            .flatMap(key -> Stream.of(key("keyDown", key), key("keyUp", key))));
  }

  public void pressWithControl(String key) {
    act(
        Stream.of(
            key("keyDown", CONTROL),
            key("keyDown", key),
            key("keyUp", key),
            key("keyUp", CONTROL)));
  }

  private static Map<String, String> key(String type, String key) {
    return Map.of("type", type, "value", key);
  }

  private void act(Stream<Map<String, String>> actions) {
    post(
        "/actions",
        Map.of(
            "actions", List.of(Map.of("type", "key", "id", "keys", "actions", actions.toList()))));
  }

  /** Replaces the text of an editor, as pasting would. */
  public void paste(String editor, String text) {
    click(editor + " .ace_scroller");
    pressWithControl("a");
    devTools("Input.insertText", Map.of("text", text));
  }

  public void reload() {
    post("/refresh", Map.of());
  }

  /** Gives the page a screen of that width, in pixels. */
  public void emulate(int width, boolean dark) {
    devTools(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", 1200, "deviceScaleFactor", 1, "mobile", false));
    devTools(
        "Emulation.setEmulatedMedia",
        Map.of(
            "features",
            List.of(Map.of("name", "prefers-color-scheme", "value", dark ? "dark" : "light"))));
  }

  /** Saves what is shown in the browser's directory, for a person to look at. */
  public void photograph(String name) {
    byte[] picture =
        Base64.getDecoder()
            .decode(
                devTools("Page.captureScreenshot", Map.of("captureBeyondViewport", true))
                    .path("data")
                    .asText());
    Workspace.unchecked(() -> Files.write(directory.resolve(name + ".png"), picture));
  }

  private JsonNode devTools(String command, Map<String, ?> parameters) {
    return post("/goog/cdp/execute", Map.of("cmd", command, "params", parameters));
  }

  /** Failed scripts and loads, and violations of the page's policy, since the last call. */
  public List<String> errors() {
    return post("/se/log", Map.of("type", "browser")).findValuesAsText("message");
  }

  private String element(String selector) {
    return "/element/"
        + post("/element", Map.of("using", "css selector", "value", selector))
            .elements()
            .next()
            .asText();
  }

  private JsonNode post(String command, Object body) {
    return web.json("POST", session + command, body).path("value");
  }

  @Override
  public void close() {
    try (driver) {
      web.json("DELETE", session, null);
    }
  }
}
