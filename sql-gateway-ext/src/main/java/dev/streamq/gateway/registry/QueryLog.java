package dev.streamq.gateway.registry;

import dev.streamq.gateway.query.Event;
import dev.streamq.gateway.query.Job;
import dev.streamq.gateway.query.Query;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs each transition of a query once, when the registry has recorded it. */
final class QueryLog {
  private static final Logger LOG = LoggerFactory.getLogger(QueryLog.class);
  private static final String LINE = "Query {}, job {}: {}. {}";
  private static final Set<Event.Kind> WARNINGS =
      Set.of(
          Event.Kind.FAILURE,
          Event.Kind.FAILED,
          Event.Kind.UNDONE,
          Event.Kind.OUTPUT_LOSS,
          Event.Kind.WENT_BACK);

  private QueryLog() {}

  static void transition(Query before, Query after, List<Event> events, @Nullable String author) {
    Job job = after.job() == null ? before.job() : after.job();
    if (before.isKept() && !after.isKept()) {
      info(
          after,
          job,
          "DROPPING",
          "Its job is to end, and its checkpoints are to be deleted." + by(author));
    }
    if (before.job() == null && job != null) {
      info(
          after,
          job,
          "STARTING",
          "The job is submitted for revision " + job.revision().number() + ".");
    }
    if (isWanted(before.job()) && after.job() != null && !isWanted(after.job())) {
      info(after, job, "STOPPING", "The job is asked to end.");
    }
    events.forEach(event -> event(after, job, event));
  }

  static void event(Query query, @Nullable Job job, Event event) {
    if (WARNINGS.contains(event.kind())) {
      LOG.warn(LINE, oneLine(query.name()), idOf(job), event.kind(), oneLine(event.message()));
    } else {
      info(query, job, event.kind().name(), event.message() + by(event.author()));
    }
  }

  static void dropped(Query query) {
    info(query, null, "DROPPED", "Its id was " + query.id() + ".");
  }

  private static void info(Query query, @Nullable Job job, String kind, String message) {
    LOG.info(LINE, oneLine(query.name()), idOf(job), kind, oneLine(message));
  }

  private static String by(@Nullable String author) {
    return author == null ? "" : " (by " + author + ")";
  }

  private static boolean isWanted(@Nullable Job job) {
    return job != null && !job.isEnding();
  }

  private static String idOf(@Nullable Job job) {
    return job == null ? "none" : job.id();
  }

  /** Names and errors hold users' text, which must not pass for further lines of the log. */
  private static String oneLine(String text) {
    return text.replaceAll("\\R|\\p{Cntrl}", " ");
  }
}
