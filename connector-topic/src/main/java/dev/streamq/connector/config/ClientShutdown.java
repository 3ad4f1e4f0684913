package dev.streamq.connector.config;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.flink.util.UserCodeClassLoader;

/**
 * Lets Kafka's clients finish closing. When a TaskManager loses its JobManager, it closes a job's
 * class loader while the job's tasks are still ending. A client that then needs one more class
 * fails to close, and Flink takes that as fatal for the whole TaskManager.
 */
public final class ClientShutdown {
  /** Short, because the TaskManager's main thread is the one that waits. */
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  /**
   * Tasks, fetchers and Kafka's network threads. A pool's thread may keep the class loader as its
   * context for ever.
   */
  private static final Pattern CLOSING_THREAD =
      Pattern.compile("(?s)kafka-.*|Source Data Fetcher .*|.*\\)#[0-9]+");

  private ClientShutdown() {}

  /** Keeps the class loader open until the job's threads have ended. */
  public static void holdOpen(UserCodeClassLoader job) {
    ClassLoader loader = job.asClassLoader();
    // From the cluster's own lib directory the classes can always be loaded.
    if (!ClientShutdown.class.getClassLoader().equals(UserCodeClassLoader.class.getClassLoader())) {
      job.registerReleaseHookIfAbsent(ClientShutdown.class.getName(), () -> awaitThreadsOf(loader));
    }
  }

  /**
   * For the JobManager, which offers no hook: loads now what an admin client needs to close its
   * connections.
   */
  public static void preloadForAdmin() {
    var unused = org.apache.kafka.common.network.Selector.class.getDeclaredClasses();
  }

  private static void awaitThreadsOf(ClassLoader loader) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    try {
      for (Thread thread : Thread.getAllStackTraces().keySet()) {
        if (loader.equals(thread.getContextClassLoader())
            && CLOSING_THREAD.matcher(thread.getName()).matches()) {
          TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
