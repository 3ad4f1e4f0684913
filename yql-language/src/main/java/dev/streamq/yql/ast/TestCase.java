package dev.streamq.yql.ast;

import dev.streamq.error.SourcePosition;
import java.time.Duration;
import java.util.List;

/** {@code TEST "title" ON query AS DO BEGIN ... END DO}. */
public record TestCase(
    String title,
    List<Expr.Name> queries,
    List<Option> options,
    List<Step> steps,
    SourcePosition position) {
  /** A statement of a test. */
  public record Step(Action action, SourcePosition position) {}

  /** What a step does. */
  public sealed interface Action {}

  /** {@code INSERT INTO TOPIC}. */
  public record GiveMessages(TopicName topic, Messages messages) implements Action {}

  /** {@code INSERT INTO TABLE}. Each row is a JSON object. */
  public record GiveRows(String table, List<String> rows) implements Action {}

  /** {@code WAIT}. */
  public record PassTime(Duration time) implements Action {}

  /** {@code ASSERT TOPIC}. */
  public record AssertTopic(TopicName topic, Messages messages) implements Action {}

  /** {@code ASSERT TABLE}. */
  public record AssertTable(String table, List<String> rows) implements Action {}

  /** {@code ASSERT EVENTS}. */
  public record AssertEvents(EventKind kind, long count) implements Action {}

  /** {@code ASSERT FAILED}, with a part of the error. */
  public record AssertFailed(String text) implements Action {}

  /** The kinds of a query's events that a test can bring about. */
  public enum EventKind {
    BAD_RECORD,
    LATE,
    TOMBSTONE,
    FUTURE_ROW
  }
}
