package dev.streamq.gateway.endpoint.access;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Who makes a request.
 *
 * @param name that of the token; null on a gateway without tokens
 */
public record Caller(@Nullable String name, Role role) {
  static final Caller LOCAL = new Caller(null, Role.ADMIN);

  private static final ThreadLocal<@Nullable Caller> CURRENT = new ThreadLocal<>();

  /** What a token allows. */
  public enum Role {
    ADMIN,
    /** Status, events and metrics. */
    VIEWER
  }

  /**
   * Flink's handlers tell the gateway's service nothing of a request, but call it on the request's
   * thread.
   */
  public static Caller current() {
    return requireNonNull(CURRENT.get(), "The request has not passed the guard");
  }

  /** Runs the work with this as the current caller. */
  public void serve(Runnable work) {
    CURRENT.set(this);
    try {
      work.run();
    } finally {
      CURRENT.remove();
    }
  }

  public boolean isViewer() {
    return role == Role.VIEWER;
  }

  /** What a viewer is told of anything else. */
  public String refusal() {
    return "The token '"
        + name
        + "' has the role viewer, which may only see metrics and run SHOW STREAMING QUERIES, DESCRIBE STREAMING QUERY,"
        + " SHOW CREATE STREAMING QUERY, SHOW STREAMING QUERY EVENTS, SHOW STREAMING QUERY CHECKPOINTS, SHOW EXTERNAL DATA SOURCES and SHOW TOPICS. This needs an admin's token.";
  }
}
