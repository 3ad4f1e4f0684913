package dev.streamq.yql.ast;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement about topics and their messages. */
public sealed interface TopicStatement extends Statement {
  /** {@code CREATE TOPIC}. A list of consumers counts as the option CONSUMER. */
  record Create(TopicName topic, boolean ifNotExists, List<Option> options)
      implements TopicStatement {}

  /** {@code ALTER TOPIC}. */
  record Alter(TopicName topic, List<Option> options) implements TopicStatement {}

  /** {@code DROP TOPIC}. */
  record Drop(TopicName topic, boolean ifExists) implements TopicStatement {}

  /** {@code DESCRIBE TOPIC}. */
  record Describe(TopicName topic) implements TopicStatement {}

  /** {@code SHOW TOPICS}. */
  record Show(@Nullable String source) implements TopicStatement {}

  /** {@code INSERT INTO TOPIC}. */
  record Insert(TopicName topic, Messages messages) implements TopicStatement {}

  /**
   * {@code PREVIEW}, or a SELECT from a system view or from a topic with a WITH, which needs no
   * such word.
   */
  record Preview(Body.Yql body) implements TopicStatement {}
}
