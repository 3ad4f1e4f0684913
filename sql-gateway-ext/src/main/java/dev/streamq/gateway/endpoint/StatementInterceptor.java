package dev.streamq.gateway.endpoint;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.gateway.endpoint.access.Caller;
import dev.streamq.gateway.statement.Result;
import dev.streamq.gateway.statement.StatementRunner;
import dev.streamq.job.flinksql.FlinkSqlSession;
import dev.streamq.yql.parser.Script;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.Supplier;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.gateway.api.SqlGatewayService;
import org.apache.flink.table.gateway.api.operation.OperationHandle;
import org.apache.flink.table.gateway.api.session.SessionEnvironment;
import org.apache.flink.table.gateway.api.session.SessionHandle;
import org.apache.flink.table.gateway.service.SqlGatewayServiceImpl;
import org.apache.flink.table.gateway.service.session.Session;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands before the gateway's service: it takes new sessions and StreamQ's statements, and passes
 * every other call on untouched.
 */
final class StatementInterceptor implements InvocationHandler {
  private static final Logger LOG = LoggerFactory.getLogger(StatementInterceptor.class);

  private final SqlGatewayServiceImpl stock;
  private final StatementRunner statements;

  private final Sessions sessions;

  private StatementInterceptor(
      SqlGatewayServiceImpl stock, Sessions sessions, StatementRunner statements) {
    this.sessions = sessions;
    this.stock = stock;
    this.statements = statements;
  }

  static SqlGatewayService around(
      SqlGatewayService stock, Sessions sessions, StatementRunner statements) {
    return (SqlGatewayService)
        Proxy.newProxyInstance(
            SqlGatewayService.class.getClassLoader(),
            new Class<?>[] {SqlGatewayService.class},
            new StatementInterceptor((SqlGatewayServiceImpl) stock, sessions, statements));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    Caller caller = Caller.current();
    if (method.getName().equals("executeStatement")) {
      Session session = stock.getSession((SessionHandle) arguments[0]);
      String text = (String) arguments[1];
      if (Script.isOwn(text)) {
        return submit(session, () -> run(session, text, (Configuration) arguments[3], caller));
      }
      try {
        if (caller.isViewer()) {
          throw StreamQException.invalid(caller.refusal());
        }
        Script.requireShallow(text);
      } catch (StreamQException e) {
        return submit(
            session,
            () -> {
              throw e;
            });
      }
    } else if (caller.isViewer() && !ViewerCalls.isPassedOn(method)) {
      return new ViewerCalls(stock, sessions).answer(method, arguments, caller);
    } else if (method.getName().equals("openSession")) {
      return sessions.open((SessionEnvironment) arguments[0]);
    }
    try {
      return method.invoke(stock, arguments);
    } catch (InvocationTargetException e) {
      throw requireNonNullElse(e.getCause(), e);
    }
  }

  /**
   * Even a syntax error must come from the operation: that is where Flink's SQL client looks for
   * it.
   */
  private static OperationHandle submit(Session session, Supplier<Result> statement) {
    return session
        .getOperationManager()
        .submitOperation((OperationHandle handle) -> ResultFetchers.of(handle, statement.get()));
  }

  private Result run(Session session, String text, Configuration statementConfig, Caller caller) {
    try {
      if (caller.isViewer()) {
        return statements
            .view(Script.parse(text))
            .orElseThrow(() -> StreamQException.invalid(caller.refusal()));
      }
      return statements
          .by(caller.name())
          .run(
              text,
              () ->
                  new FlinkSqlSession(
                      session.createExecutor(statementConfig).getTableEnvironment()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new StreamQException(
          StreamQException.Code.UNAVAILABLE,
          "The statement was cancelled. A change that it had recorded is still carried out.");
    } catch (RuntimeException e) {
      LOG.info("A statement failed", e);
      // Without its cause, because Flink's clients show only the innermost message.
      throw new StreamQException(
          e instanceof StreamQException known ? known.code() : StreamQException.Code.INVALID,
          Failures.describe(e));
    }
  }
}
