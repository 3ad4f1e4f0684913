package dev.streamq.gateway.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.console.Reply;
import dev.streamq.gateway.endpoint.access.Guard;
import dev.streamq.gateway.endpoint.access.TokenFile;
import dev.streamq.yql.plan.StoredJson;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Function;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.io.network.netty.InboundChannelHandlerFactory;
import org.apache.flink.shaded.netty4.io.netty.channel.Channel;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandler;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandlerContext;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelInboundHandlerAdapter;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelInitializer;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpRequest;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpServerCodec;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpUtil;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.LastHttpContent;
import org.apache.flink.shaded.netty4.io.netty.util.ReferenceCountUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts a {@link Guard} before each of Flink's HTTP servers whose settings ask for one. */
public final class GuardFactory implements InboundChannelHandlerFactory {
  private static final Logger LOG = LoggerFactory.getLogger(GuardFactory.class);
  private static final ConfigOption<Boolean> GUARDED =
      ConfigOptions.key("streamq.guard.enabled").booleanType().defaultValue(false);
  private static final ConfigOption<String> TOKEN_FILE =
      ConfigOptions.key("streamq.guard.token-file").stringType().noDefaultValue();

  /**
   * Changes a server's settings. Throws if Flink would not find this class, or the token is unfit.
   */
  public static void guard(Configuration server, @Nullable String tokenFile) {
    if (ServiceLoader.load(InboundChannelHandlerFactory.class).stream()
        .noneMatch(found -> found.type() == GuardFactory.class)) {
      throw StreamQException.invalid(
          "Flink does not find StreamQ's guard for its HTTP server. Put streamq-gateway.jar into Flink's lib directory.");
    }
    server.set(GUARDED, true);
    server.removeConfig(TOKEN_FILE);
    if (tokenFile != null) {
      requireNonNull(TokenFile.read(Path.of(tokenFile)));
      server.set(TOKEN_FILE, tokenFile);
    }
  }

  @Override
  public int priority() {
    return Integer.MAX_VALUE;
  }

  /** Runs for each connection, so a new token needs no restart. */
  @Override
  public Optional<ChannelHandler> createHandler(
      Configuration server, Map<String, String> responseHeaders) {
    if (!server.get(GUARDED)) {
      return Optional.empty();
    }
    Gate gate = new Gate(judgeOf(server), server.get(RestOptions.SERVER_MAX_CONTENT_LENGTH));
    // Flink adds this where it has already stored the body, so the gate goes in before that.
    return Optional.of(
        new ChannelInitializer<Channel>() {
          @Override
          protected void initChannel(Channel channel) {
            channel
                .pipeline()
                .addAfter(channel.pipeline().context(HttpServerCodec.class).name(), null, gate);
          }
        });
  }

  /**
   * While the token file is unfit, nobody is let in: the edit may have been meant to take a token
   * away.
   */
  private static Function<HttpRequest, Guard.Decision> judgeOf(Configuration server) {
    try {
      Guard guard =
          new Guard(
              server.getOptional(TOKEN_FILE).map(Path::of).map(TokenFile::read).orElse(null),
              server.get(RestOptions.ADDRESS));
      return request -> guard.check(request.method().name(), request.uri(), request.headers()::get);
    } catch (StreamQException e) {
      LOG.warn("A request is refused. {}", e.getMessage());
      return request -> Guard.UNFIT_TOKENS;
    }
  }

  private static final class Gate extends ChannelInboundHandlerAdapter {
    private final Function<HttpRequest, Guard.Decision> guard;

    /** On the latest request. A refusal holds for the rest of the connection. */
    private Guard.@Nullable Decision decision;

    private final long maxBody;

    Gate(Function<HttpRequest, Guard.Decision> guard, long maxBody) {
      this.maxBody = maxBody;
      this.guard = guard;
    }

    /** A refused body is read to its end and dropped, or the client might never see the answer. */
    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      if (message instanceof HttpRequest request && !(decision instanceof Guard.Refusal)) {
        decision = guard.apply(request);
        if (decision instanceof Guard.Admission
            && HttpUtil.getContentLength(request, 0L) > maxBody) {
          decision = Guard.tooLarge(maxBody);
        }
      }
      if (decision instanceof Guard.Admission admission) {
        admission.caller().serve(() -> context.fireChannelRead(message));
        return;
      }
      ReferenceCountUtil.release(message);
      if (message instanceof LastHttpContent && decision instanceof Guard.Refusal refusal) {
        RoutedRestEndpoint.send(context.channel(), replyTo(refusal), false);
      }
    }

    private static Reply replyTo(Guard.Refusal refusal) {
      Map<String, String> headers = new HashMap<>(Map.of("Content-Type", "application/json"));
      if (refusal.status() == Guard.UNAUTHORIZED) {
        headers.put("WWW-Authenticate", "Basic realm=\"StreamQ\"");
      }
      return new Reply(
          refusal.status(),
          headers,
          StoredJson.write(Map.of("errors", List.of(refusal.message()))).getBytes(UTF_8));
    }
  }
}
