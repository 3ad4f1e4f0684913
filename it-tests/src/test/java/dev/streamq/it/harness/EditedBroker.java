package dev.streamq.it.harness;

import dev.streamq.standalone.embedded.EmbeddedBroker;
import dev.streamq.standalone.embedded.Ports;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;
import org.apache.kafka.common.requests.ResponseHeader;

/**
 * A real broker whose answers a test can edit on their way, to make them those of an older broker
 * or of a hosted service.
 */
public final class EditedBroker implements AutoCloseable {
  private final Proxy proxy;
  private final EmbeddedBroker broker;
  private volatile Consumer<ApiMessage> edit = answer -> {};

  public EditedBroker() throws Exception {
    int port = Ports.free();
    proxy = new Proxy(port, this::newConnection);
    broker =
        new EmbeddedBroker(
            Workspace.newDirectory("edited"),
            port,
            settings -> settings.put("advertised.listeners", "PLAINTEXT://" + address()));
  }

  public String address() {
    return Ports.HOST + ":" + proxy.port();
  }

  /** From now on, edits the answers of this type, and no others. */
  public <T extends ApiMessage> void edit(Class<T> type, Consumer<T> change) {
    edit =
        answer -> {
          if (type.isInstance(answer)) {
            change.accept(type.cast(answer));
          }
        };
  }

  private Proxy.Connection newConnection() {
    Map<Integer, RequestHeader> asked = new ConcurrentHashMap<>();
    return new Proxy.Connection(
        from -> {
          ByteBuffer request = readFrame(from);
          RequestHeader header = RequestHeader.parse(request.duplicate());
          asked.put(header.correlationId(), header);
          return frame(request);
        },
        from -> {
          ByteBuffer answer = readFrame(from);
          RequestHeader request = asked.remove(answer.getInt(0));
          ApiMessage body = AbstractResponse.parseResponse(answer, request).data();
          edit.accept(body);
          ResponseHeader header = request.toResponseHeader();
          return frame(
              RequestUtils.serialize(
                  header.data(), header.headerVersion(), body, request.apiVersion()));
        });
  }

  private static ByteBuffer readFrame(InputStream from) throws IOException {
    return ByteBuffer.wrap(from.readNBytes(new DataInputStream(from).readInt()));
  }

  private static byte[] frame(ByteBuffer content) {
    return ByteBuffer.allocate(Integer.BYTES + content.remaining())
        .putInt(content.remaining())
        .put(content)
        .array();
  }

  @Override
  public void close() {
    broker.close();
    proxy.close();
  }
}
