package dev.streamq.yql.ast;

import dev.streamq.error.SourcePosition;
import dev.streamq.yql.value.Type;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a query does. Its form names its language. */
public sealed interface Body {
  /** Exactly as written. */
  String text();

  SourcePosition position();

  /** Whether the steps only define names, up to a SELECT at their end. */
  static boolean endsInOnlySelect(List<Step> steps) {
    return !steps.isEmpty()
        && steps.get(steps.size() - 1) instanceof Show
        && steps.stream()
                .filter(
                    step ->
                        step instanceof Show
                            || step instanceof Insert
                            || step instanceof Do
                            || step instanceof Nested)
                .count()
            == 1;
  }

  /** Flink SQL, which only Flink parses. */
  record FlinkSql(String text, SourcePosition position) implements Body {}

  /** {@code DO BEGIN ... END DO}. */
  record Yql(String text, List<Option> pragmas, List<Step> steps, SourcePosition position)
      implements Body {
    public static final String CONSUMER = "kafka.consumer";

    /** The group that the last {@code PRAGMA kafka.Consumer} names. */
    public Optional<String> consumerGroup() {
      return pragmas.stream()
          .filter(pragma -> pragma.name().equalsIgnoreCase(CONSUMER))
          .map(Option::text)
          .reduce((first, last) -> last);
    }
  }

  /** A statement in a YQL block. */
  sealed interface Step {}

  /** {@code DECLARE $name AS type [= value]}. */
  record Declare(Expr.Variable name, Type type, @Nullable String value) implements Step {}

  /** {@code $name = expression}. */
  record DefineValue(String name, Expr value) implements Step {}

  /** {@code $name = SELECT ...}. */
  record DefineRows(String name, Selection rows) implements Step {}

  /** {@code DEFINE ACTION} or {@code DEFINE SUBQUERY}. A subquery's last step is a {@link Show}. */
  record DefineBlock(String name, boolean isAction, Parameters parameters, List<Step> steps)
      implements Step {}

  /** {@code DO $action(arguments)}. */
  record Do(Selection.Call call) implements Step {}

  /** {@code DO BEGIN ... END DO} within a block. */
  record Nested(List<Step> steps, SourcePosition position) implements Step {}

  /** INSERT, UPSERT or REPLACE, as {@code verb} says in upper case. */
  record Insert(
      String verb,
      Selection.Path target,
      List<Option> options,
      List<Expr.Name> columns,
      Selection rows)
      implements Step {}

  /** A SELECT whose rows go nowhere, which only a preview may hold. */
  record Show(Selection rows) implements Step {}
}
