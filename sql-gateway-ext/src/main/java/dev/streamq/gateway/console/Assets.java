package dev.streamq.gateway.console;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;

/** The console's files. Each has a route of its own, so no request can name another resource. */
final class Assets {
  private static final List<String> OWN =
      List.of(
          "console.css",
          "editor.css",
          "icon.svg",
          "main.js",
          "dom.js",
          "api.js",
          "dialogs.js",
          "editor.js",
          "completion.js",
          "graph.js",
          "list.js",
          "links.js",
          "messages.js",
          "query.js",
          "overview.js",
          "actions.js",
          "edit.js",
          "revisions.js",
          "state.js",
          "plots.js",
          "results.js",
          "sql.js",
          "topics.js");

  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

  private Assets() {}

  static List<Route> routes() {
    List<Route> routes = new ArrayList<>(List.of(route("/console", "index.html")));
    OWN.forEach(file -> routes.add(route("/console/" + file, file)));
    routes.addAll(webJar("org.webjars.npm", "uplot", "dist/uPlot.esm.js", "dist/uPlot.min.css"));
    routes.addAll(
        webJar(
            "org.webjars",
            "ace",
            "src-min-noconflict/ace.js",
            "src-min-noconflict/ext-language_tools.js",
            "css/ace.css"));
    return routes;
  }

  private static List<Route> webJar(String group, String name, String... files) {
    String root = "/META-INF/resources/webjars/" + name + "/" + version(group, name) + "/";
    return Stream.of(files)
        .map(file -> route("/console" + file.substring(file.indexOf('/')), root + file))
        .toList();
  }

  private static Route route(String path, String resource) {
    Reply reply =
        Reply.of(
            TYPES.get(resource.substring(resource.lastIndexOf('.') + 1)) + "; charset=utf-8",
            read(resource));
    return new Route(false, path, request -> reply);
  }

  private static String version(String group, String name) {
    Properties properties = new Properties();
    try {
      properties.load(
          new ByteArrayInputStream(
              read("/META-INF/maven/" + group + "/" + name + "/pom.properties")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return properties.getProperty("version");
  }

  private static byte[] read(String resource) {
    try (InputStream in = requireNonNull(Assets.class.getResourceAsStream(resource), resource)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
