package dev.streamq.gateway.console;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.ast.Statement;
import dev.streamq.yql.ast.TopicStatement;
import dev.streamq.yql.parser.Script;
import dev.streamq.yql.parser.ScriptStatement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A script's statements. The console runs each by itself, so that it knows which have run if the
 * gateway goes away.
 */
record ScriptParts(List<Part> statements, @Nullable Mistake error) {
  record Request(@Nullable String script) {}

  /** The console asks before it drops a query or a topic. */
  record Part(
      String text,
      int line,
      int column,
      @Nullable String droppedQuery,
      @Nullable String droppedTopic) {}

  /** A script that was cut short has no statements, so that nothing of it runs. */
  static ScriptParts of(Request request) {
    List<Part> parts = new ArrayList<>();
    SourcePosition start = new SourcePosition(1, 1);
    try {
      for (ScriptStatement statement : Script.split(requireNonNullElse(request.script(), ""))) {
        start = statement.position();
        statement.requireFinished();
        Statement drop =
            statement.isOwn() && statement.firstWords(1).get(0).equalsIgnoreCase("DROP")
                ? statement.parse()
                : null;
        parts.add(
            new Part(
                statement.text(),
                start.line(),
                start.column(),
                drop instanceof QueryStatement.Drop query ? query.name() : null,
                drop instanceof TopicStatement.Drop topic ? topic.topic().toString() : null));
      }
      return new ScriptParts(parts, null);
    } catch (StreamQException e) {
      return new ScriptParts(List.of(), Mistake.of(e, start));
    }
  }
}
