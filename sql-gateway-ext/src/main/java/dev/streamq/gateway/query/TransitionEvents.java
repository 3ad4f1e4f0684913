package dev.streamq.gateway.query;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The events that a change of a query's record stands for. */
public final class TransitionEvents {
  private TransitionEvents() {}

  public static List<Event> between(Query before, Query after, long now) {
    List<Event> events = new ArrayList<>();
    BiConsumer<Event.Kind, String> add =
        (kind, message) -> events.add(Event.of(now, kind, message));
    ofJob(before.job(), after, add);
    String error = after.trouble().lastError();
    boolean gaveUp = ofReplay(before, after, add);
    if (after.haltReason() == Halt.Reason.FAILED && before.haltReason() == null) {
      add.accept(Event.Kind.FAILED, String.valueOf(error));
    } else if (error != null
        && !gaveUp
        && (after.trouble().restarts() > before.trouble().restarts()
            || !error.equals(before.trouble().lastError()))) {
      add.accept(Event.Kind.FAILURE, error);
    }
    if (before.intent().rejection() != null
        && after.revision().number() < before.revision().number()) {
      add.accept(
          Event.Kind.UNDONE,
          "Revision "
              + before.revision().number()
              + " could not start. "
              + before.intent().rejection());
    }
    if (!after.intent().recordsToSkip().equals(before.intent().recordsToSkip())) {
      add.accept(
          Event.Kind.CHANGED,
          "SKIP BAD RECORD passes over "
              + after.intent().recordsToSkip().get(after.intent().recordsToSkip().size() - 1)
              + ".");
    }
    Optional.ofNullable(after.intent().redrives().last())
        .filter(any -> before.intent().redrives().active() != null)
        .ifPresent(redrive -> add.accept(Event.Kind.REDRIVEN, redrive.describe()));
    if (after.trouble().possibleLoss() != null
        && !after.trouble().possibleLoss().equals(before.trouble().possibleLoss())) {
      add.accept(Event.Kind.OUTPUT_LOSS, after.trouble().possibleLoss());
    }
    if (after.trouble().wentBack() != null
        && !after.trouble().wentBack().equals(before.trouble().wentBack())) {
      add.accept(Event.Kind.WENT_BACK, after.trouble().wentBack());
    }
    return events;
  }

  /** Returns whether a revision that needed a replay has been given up. */
  private static boolean ofReplay(Query before, Query after, BiConsumer<Event.Kind, String> add) {
    Revision upcoming = before.intent().upcoming();
    WarmUp warmUp = before.warmUp();
    if (upcoming == null || after.latestRevision().number() == upcoming.number()) {
      return warmUp != null && after.revision().number() < before.revision().number();
    }
    String reason = warmUp == null ? null : warmUp.rejection();
    if (reason != null || after.latestRevision().generation() != upcoming.generation()) {
      add.accept(
          Event.Kind.UNDONE,
          "Revision "
              + upcoming.number()
              + " was given up"
              + (reason == null ? " by a statement." : ". " + reason));
    }
    return true;
  }

  private static void ofJob(@Nullable Job was, Query after, BiConsumer<Event.Kind, String> add) {
    Job job = after.job();
    if (was == null) {
      return;
    }
    if (job != null && job.phase() == Job.Phase.RUNNING && was.phase() != Job.Phase.RUNNING) {
      add.accept(
          Event.Kind.STARTED,
          "The job "
              + job.id()
              + " runs revision "
              + job.revision().number()
              + (job.restoredSnapshot() == 0
                  ? "."
                  : ", from checkpoint " + job.restoredSnapshot() + "."));
    } else if (job == null && after.haltReason() == Halt.Reason.COMPLETED) {
      add.accept(
          Event.Kind.COMPLETED,
          "The job " + was.id() + " has read all of its input, or reached its LIMIT.");
    } else if (job == null && was.isEnding() && after.haltReason() == null) {
      add.accept(
          Event.Kind.STOPPED,
          "The job "
              + was.id()
              + (was.phase() == Job.Phase.STOPPING
                  ? " has stopped after a last snapshot."
                  : " was cancelled."));
    }
  }
}
