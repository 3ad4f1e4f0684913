package dev.streamq.gateway.endpoint;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.endpoint.access.Caller;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.gateway.api.SqlGatewayService;
import org.apache.flink.table.gateway.api.session.SessionEnvironment;
import org.apache.flink.table.gateway.api.session.SessionHandle;

/** What the gateway's service does for a viewer. Whatever is not named here is refused. */
record ViewerCalls(SqlGatewayService stock, Sessions sessions) {
  private static final Set<String> PASSED_ON =
      Set.of(
          "closeSession",
          "getSessionEndpointVersion",
          "getGatewayInfo",
          "getOperationInfo",
          "getOperationResultSchema",
          "fetchResults",
          "cancelOperation",
          "closeOperation");

  static boolean isPassedOn(Method method) {
    return PASSED_ON.contains(method.getName());
  }

  Object answer(Method method, Object[] arguments, Caller viewer) {
    return switch (method.getName()) {
      // Without the client's settings, since they can name jars.
      case "openSession" ->
          sessions.open(
              SessionEnvironment.newBuilder()
                  .setSessionEndpointVersion(
                      ((SessionEnvironment) arguments[0]).getSessionEndpointVersion())
                  .build());
      // Clients ask for these to keep a session alive. They may hold keys.
      case "getSessionConfig" -> {
        stock.getSessionConfig((SessionHandle) arguments[0]);
        yield Map.of();
      }
      default -> throw StreamQException.invalid(viewer.refusal());
    };
  }
}
