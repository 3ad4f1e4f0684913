package dev.streamq.gateway.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamq.error.Failures;
import dev.streamq.gateway.console.Reply;
import dev.streamq.gateway.console.Route;
import dev.streamq.gateway.endpoint.access.Caller;
import dev.streamq.gateway.status.DaemonThreads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.rest.HttpMethodWrapper;
import org.apache.flink.runtime.rest.handler.RestHandlerSpecification;
import org.apache.flink.runtime.rest.handler.router.RoutedRequest;
import org.apache.flink.shaded.netty4.io.netty.buffer.Unpooled;
import org.apache.flink.shaded.netty4.io.netty.channel.Channel;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelFutureListener;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandler;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandlerContext;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelInboundHandler;
import org.apache.flink.shaded.netty4.io.netty.channel.SimpleChannelInboundHandler;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.DefaultFullHttpResponse;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.FullHttpRequest;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.FullHttpResponse;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpRequest;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpResponseStatus;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpUtil;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpVersion;
import org.apache.flink.table.gateway.api.SqlGatewayService;
import org.apache.flink.table.gateway.rest.SqlGatewayRestEndpoint;
import org.apache.flink.table.gateway.rest.util.SqlGatewayRestAPIVersion;
import org.apache.flink.util.ConfigurationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Flink's REST endpoint with more routes. This is the one place that knows its HTTP server. */
final class RoutedRestEndpoint extends SqlGatewayRestEndpoint {
  private static final Logger LOG = LoggerFactory.getLogger(RoutedRestEndpoint.class);
  private static final int MAX_REQUESTS = 64;

  private final List<Route> routes;

  /** Handlers block, which the server's own threads must not. */
  private final ExecutorService threads =
      new ThreadPoolExecutor(
          0,
          MAX_REQUESTS,
          10,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          new DaemonThreads("streamq-console"));

  RoutedRestEndpoint(Configuration config, SqlGatewayService service, List<Route> routes)
      throws IOException, ConfigurationException {
    super(config, service);
    this.routes = routes;
  }

  @Override
  protected List<Tuple2<RestHandlerSpecification, ChannelInboundHandler>> initializeHandlers(
      CompletableFuture<String> address) {
    List<Tuple2<RestHandlerSpecification, ChannelInboundHandler>> handlers =
        new ArrayList<>(super.initializeHandlers(address));
    routes.forEach(
        route -> handlers.add(Tuple2.of(new Specification(route), new Dispatcher(route))));
    return handlers;
  }

  @Override
  public void stop() throws Exception {
    threads.shutdownNow();
    super.stop();
  }

  private static Reply answer(Route route, Route.Request request) {
    try {
      return route.handler().handle(request);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Reply.error(503, "The gateway is stopping.");
    } catch (RuntimeException | LinkageError | StackOverflowError | AssertionError e) {
      LOG.warn("Cannot serve {}", route.path(), e);
      return Reply.error(500, Failures.describe(e));
    }
  }

  static void send(Channel channel, Reply reply, boolean keepAlive) {
    FullHttpResponse response =
        new DefaultFullHttpResponse(
            HttpVersion.HTTP_1_1,
            HttpResponseStatus.valueOf(reply.status()),
            Unpooled.wrappedBuffer(reply.body()));
    reply.headers().forEach(response.headers()::set);
    HttpUtil.setContentLength(response, reply.body().length);
    HttpUtil.setKeepAlive(response, keepAlive);
    var unused =
        channel
            .writeAndFlush(response)
            .addListener(
                keepAlive ? ChannelFutureListener.CLOSE_ON_FAILURE : ChannelFutureListener.CLOSE);
  }

  @ChannelHandler.Sharable
  private final class Dispatcher extends SimpleChannelInboundHandler<RoutedRequest<?>> {
    private final Route route;

    Dispatcher(Route route) {
      this.route = route;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, RoutedRequest<?> routed) {
      // The request's buffer is released when this returns.
      HttpRequest http = routed.getRequest();
      Route.Request request =
          new Route.Request(
              routed.getRouteResult().queryParams(),
              http.headers().get("Content-Type", ""),
              http instanceof FullHttpRequest full ? full.content().toString(UTF_8) : "",
              !Caller.current().isViewer());
      Channel channel = context.channel();
      boolean keepAlive = HttpUtil.isKeepAlive(http);
      Caller caller = Caller.current();
      try {
        threads.execute(() -> caller.serve(() -> send(channel, answer(route, request), keepAlive)));
      } catch (RejectedExecutionException e) {
        send(channel, Reply.error(503, "The gateway is busy. Try again."), keepAlive);
      }
    }
  }

  private record Specification(Route route) implements RestHandlerSpecification {
    @Override
    public HttpMethodWrapper getHttpMethod() {
      return route.post() ? HttpMethodWrapper.POST : HttpMethodWrapper.GET;
    }

    @Override
    public String getTargetRestEndpointURL() {
      return route.path();
    }

    /** Only the default version's routes are served without a prefix too. */
    @Override
    public Collection<SqlGatewayRestAPIVersion> getSupportedAPIVersions() {
      return List.of(SqlGatewayRestAPIVersion.getDefaultVersion());
    }
  }
}
