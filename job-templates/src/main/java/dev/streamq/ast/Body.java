package dev.streamq.ast;

import dev.streamq.error.SourcePosition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a query does. Its form names its language. */
public sealed interface Body {
  /** Exactly as written. */
  String text();

  /** Flink SQL, which only Flink parses. */
  record FlinkSql(String text, SourcePosition position) implements Body {}

  /** {@code DO BEGIN ... END DO}. */
  record Yql(String text, List<Option> pragmas, List<Insert> inserts) implements Body {}

  /** A YQL INSERT. */
  record Insert(TopicName target, List<Option> options, Select select) {}

  /** A YQL SELECT; {@code column} is null for {@code *}. */
  record Select(@Nullable String column, SourcePosition columnPosition, TopicName from) {}
}
