package dev.streamq.yql.compiler;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Expr;
import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.Selection;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.BadValueException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What all parts of one body's compilation share. */
final class Compilation {
  private final Catalog catalog;
  private final TopicSchemas schemas;
  private final Pragmas pragmas;
  private final boolean preview;
  private final Budget budget = new Budget();
  private final EventTimes times = new EventTimes(budget);
  private final Expressions expressions;
  private final Blocks blocks;
  private final List<Draft> nodes = new ArrayList<>();
  private final List<YqlLowering.Name> names = new ArrayList<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private boolean usesCatalog;
  private @Nullable Option waiting;

  Compilation(Catalog catalog, TopicSchemas schemas, Pragmas pragmas, boolean preview) {
    this.schemas = schemas;
    this.catalog = catalog;
    this.pragmas = pragmas;
    notes.addAll(pragmas.notes());
    this.preview = preview;
    this.expressions = new Expressions(this);
    this.blocks = new Blocks(this);
  }

  Pragmas pragmas() {
    return pragmas;
  }

  /** For a setting that only tunes YDB. */
  void noteNoEffect(String setting) {
    note(setting + " has no effect.");
  }

  void note(String sentence) {
    notes.add(sentence);
  }

  void noteWaiting(Option streaming) {
    waiting = streaming;
  }

  /** A read's {@code STREAMING = TRUE}, if there is one. */
  Optional<Option> waiting() {
    return Optional.ofNullable(waiting);
  }

  List<String> notes() {
    return List.copyOf(notes);
  }

  boolean isPreview() {
    return preview;
  }

  Budget budget() {
    return budget;
  }

  EventTimes times() {
    return times;
  }

  Blocks blocks() {
    return blocks;
  }

  Expressions expressions() {
    return expressions;
  }

  /** All nodes so far. Each node comes after its inputs. */
  List<Draft> nodes() {
    return nodes;
  }

  List<YqlLowering.Name> names() {
    return names;
  }

  List<String> jars() {
    return usesCatalog ? catalog.jars() : List.of();
  }

  /** Empty if the name is a topic's. */
  Optional<Catalog.Table> table(List<String> path, Selection.Path written) {
    if (written.isTopic()) {
      return Optional.empty();
    }
    SourcePosition position = written.position();
    try {
      Optional<Catalog.Table> table = noteCatalogUse(catalog.table(path));
      names.add(new YqlLowering.Name(path, written, table.map(Catalog.Table::stored).orElse(null)));
      return table;
    } catch (BadValueException e) {
      throw StreamQException.invalid(
          position,
          "YQL cannot use the catalog table "
              + String.join(".", path)
              + ": "
              + e.getMessage()
              + ".");
    }
  }

  /** Asks the schema registries on behalf of a format, and reports their refusal at its option. */
  <T> T schemas(Option format, Function<TopicSchemas, T> question) {
    try {
      return question.apply(schemas);
    } catch (BadValueException e) {
      throw format.refused(
          "Cannot use " + format.key() + " = " + format.text() + ": " + e.getMessage() + ".");
    }
  }

  Optional<Catalog.UserFunction> function(String name) {
    return noteCatalogUse(catalog.function(name));
  }

  private <T> Optional<T> noteCatalogUse(Optional<T> found) {
    usesCatalog |= found.isPresent();
    return found;
  }

  /** The parts of a name, of which the last may be given by a {@code $name}. */
  List<String> path(Selection.Path path, Definitions definitions) {
    return path.parts().stream()
        .map(
            part ->
                part instanceof Expr.Name name
                    ? name.name()
                    : expressions.constantText(part, definitions, "The name of a topic or table"))
        .toList();
  }

  Draft add(Operation operation, List<Draft> inputs, int width, SourcePosition position) {
    Draft node = new Draft(operation, inputs, width);
    nodes.add(node);
    if (nodes.size() > Budget.MAX_NODES
        || node.depth > Budget.MAX_CHAIN
        || node.paths > Budget.MAX_NODES
        || width > Budget.MAX_COLUMNS) {
      throw Budget.tooLarge(position);
    }
    return node;
  }

  Draft filter(Draft input, Expression condition, SourcePosition position) {
    return add(
        new Operation.Filter(budget.store(condition, position)),
        List.of(input),
        input.width,
        position);
  }

  /**
   * A node whose columns are exactly these values. If they are just the input's columns, the input
   * itself is returned.
   */
  Draft project(Draft input, List<String> names, List<Expression> values, SourcePosition position) {
    boolean same =
        values.size() == input.width
            && IntStream.range(0, values.size())
                .allMatch(
                    i -> values.get(i) instanceof Expression.Column column && column.index() == i);
    values.forEach(value -> budget.store(value, position));
    return same
        ? input
        : add(new Operation.Project(values, names), List.of(input), values.size(), position);
  }
}
