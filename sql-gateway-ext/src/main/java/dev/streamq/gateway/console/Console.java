package dev.streamq.gateway.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamq.gateway.statement.Services;
import dev.streamq.gateway.status.QueryReport;
import dev.streamq.gateway.status.monitor.History;
import dev.streamq.gateway.status.monitor.PrometheusText;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.gateway.api.SqlGatewayService;

/** All that the gateway serves for browsers and for Prometheus. */
public final class Console {

  private final Services services;
  private final QueryViews views;
  private final SqlBox box;

  /**
   * {@code gateway} must know StreamQ's statements, and {@code flink} is the address of the
   * cluster's web UI.
   */
  public Console(Services services, History history, SqlGatewayService gateway, String flink) {
    this.services = services;
    this.views = new QueryViews(services, history, flink);
    this.box = new SqlBox(gateway);
  }

  public List<Route> routes() {
    List<Route> routes = new ArrayList<>(Assets.routes());
    routes.add(new Route(false, "/", request -> Reply.redirect("/console")));
    routes.add(new Route(false, "/metrics", request -> metrics()));
    routes.add(new Route(false, "/console/api/queries", request -> Reply.json(views.list())));
    routes.add(
        new Route(
            false,
            "/console/api/query",
            request ->
                views
                    .page(request.parameter("name"), request.mayChange())
                    .map(Reply::json)
                    .orElse(Reply.error(404, "There is no such query."))));
    routes.add(new Route(false, "/console/api/links", request -> Reply.json(views.links())));
    routes.add(Route.json("/console/api/split", ScriptParts.Request.class, ScriptParts::of));
    routes.add(Route.json("/console/api/run", SqlBox.Run.class, box::run));
    routes.add(Route.json("/console/api/fetch", SqlBox.Cursor.class, box::fetch));
    routes.add(Route.json("/console/api/end", SqlBox.End.class, box::end));
    routes.add(Route.json("/console/api/diff", TextDiff.class, TextDiff::lines));
    // A viewer may GET anything of the console's, so whatever holds messages is a POST.
    TopicViews topics = new TopicViews(services);
    routes.add(Route.json("/console/api/topic", TopicViews.Topic.class, topics::page));
    routes.add(Route.json("/console/api/message", TopicViews.Place.class, topics::messagesAt));
    return routes;
  }

  private Reply metrics() throws InterruptedException {
    List<QueryReport> reports = services.status().list(name -> true);
    return Reply.of(
        PrometheusText.CONTENT_TYPE,
        PrometheusText.of(
                reports,
                services.leadership().reconciles(),
                services.leadership().unknownQueries(),
                services.clock().instant())
            .getBytes(UTF_8));
  }
}
