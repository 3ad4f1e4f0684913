package dev.streamq.yql.ast;

import dev.streamq.error.SourcePosition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** YQL that yields rows. */
public sealed interface Selection {
  SourcePosition position();

  /** {@code UNION ALL}. */
  record Union(List<Selection> branches, SourcePosition position) implements Selection {}

  /** {@code position} is that of the LIMIT. */
  record Limit(Selection input, int count, SourcePosition position) implements Selection {}

  /** {@code position} is that of the ORDER BY. */
  record Sort(Selection input, List<SortKey> keys, SourcePosition position) implements Selection {}

  /** One key of an ORDER BY. */
  record SortKey(Expr value, boolean descending) {}

  /** One SELECT. */
  record Select(
      List<Item> items,
      List<Expr> without,
      @Nullable Source from,
      List<Join> joins,
      @Nullable Expr where,
      List<Expr.Named> groupBy,
      @Nullable Expr having,
      SourcePosition position)
      implements Selection {}

  /** An item of a SELECT. If {@code column} is null, the item is {@code *} or {@code owner.*}. */
  record Item(Expr.@Nullable Named column, @Nullable String owner, SourcePosition position) {}

  /**
   * A topic, a table or a named expression. The last part may be a variable.
   *
   * @param isTopic whether {@code topic:} stands before it
   */
  record Path(List<Expr> parts, boolean isTopic, SourcePosition position) implements Selection {}

  /** A call of a subquery, of an action or of AS_TABLE. {@code callee} is a variable or a name. */
  record Call(Expr callee, List<Expr> arguments, SourcePosition position) implements Selection {
    public boolean calls(String builtin) {
      return callee instanceof Expr.Name name && name.name().equalsIgnoreCase(builtin);
    }
  }

  /** What stands after FROM or JOIN. */
  record Source(
      Selection rows,
      boolean any,
      Hints hints,
      @Nullable String alias,
      @Nullable Flatten flatten) {}

  /** A source's WITH. {@code schema} is a Struct. */
  record Hints(Expr.@Nullable TypeName schema, @Nullable Expr watermark, List<Hint> others) {}

  /** {@code name = value}. */
  record Hint(String name, Expr value, SourcePosition position) {}

  /** {@code mode} is LIST, DICT, OPTIONAL, COLUMNS or empty. */
  record Flatten(String mode, List<Expr.Named> by, SourcePosition position) {}

  /**
   * One JOIN.
   *
   * @param kind its words in upper case without OUTER, such as {@code LEFT SEMI}
   * @param lookupHint what follows the word in a {@code streamlookup} hint
   */
  record Join(
      String kind,
      @Nullable String lookupHint,
      Source source,
      @Nullable Expr on,
      List<Expr.Name> using,
      SourcePosition position) {}
}
