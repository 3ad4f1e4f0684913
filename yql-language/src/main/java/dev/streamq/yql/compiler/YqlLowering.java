package dev.streamq.yql.compiler;

import dev.streamq.error.DeepStack;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Body;
import dev.streamq.yql.ast.Selection;
import dev.streamq.yql.function.operator.Containers;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.plan.YqlPlan;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.row.Row;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks a YQL body's names and types, and turns it into a plan. */
public final class YqlLowering {
  /**
   * A plan whose last node has the rows to show.
   *
   * @param columns a Struct; the rows may have further values, which only {@code order} reads
   * @param order null without an ORDER BY
   * @param waits whether it is to read the messages that arrive, and not those that are stored
   */
  public record Preview(
      QueryPlan plan, Type columns, int limit, @Nullable Comparator<Row> order, boolean waits) {}

  /**
   * A name that may stand for a topic or a table.
   *
   * @param table null if it stands for a topic
   */
  public record Name(List<String> parts, Selection.Path written, @Nullable StoredTable table) {}

  private final Catalog catalog;
  private final TopicSchemas schemas;
  private final Map<String, String> parameters;

  /**
   * {@code parameters} are the values of what the body DECLAREs, by name without the dollar sign.
   */
  public YqlLowering(Catalog catalog, TopicSchemas schemas, Map<String, String> parameters) {
    this.schemas = schemas;
    this.catalog = catalog;
    this.parameters = parameters;
  }

  public QueryPlan lower(Body.Yql body) {
    return DeepStack.call(() -> lowerBody(body, newCompilation(body)));
  }

  /**
   * What each name of a topic or table in the body stands for. Names with {@code topic:} are left
   * out.
   */
  public List<Name> namesIn(Body.Yql body) {
    Compilation compilation = newCompilation(body);
    DeepStack.call(() -> lowerBody(body, compilation));
    return compilation.names();
  }

  private Compilation newCompilation(Body.Yql body) {
    return new Compilation(catalog, schemas, Pragmas.of(body.pragmas()), false);
  }

  public Preview preview(Body.Yql body) {
    return DeepStack.call(() -> lowerPreview(body, false));
  }

  /** A preview that shows results as messages arrive. */
  public Preview followed(Body.Yql body) {
    return DeepStack.call(() -> lowerPreview(body, true));
  }

  private QueryPlan lowerBody(Body.Yql body, Compilation compilation) {
    requireDeclared(body);
    Inserts inserts = new Inserts(compilation);
    Definitions definitions = Definitions.NONE;
    for (Body.Step step : body.steps()) {
      definitions = compilation.blocks().perform(step, declared(step, definitions), inserts);
    }
    List<Draft> sinks = inserts.sinks();
    if (sinks.isEmpty()) {
      throw StreamQException.invalid(
          body.position(), "The body writes nothing. Add INSERT INTO topic SELECT ... FROM topic.");
    }
    return PlanAssembly.assemble(compilation, sinks, inserts.writes());
  }

  private Preview lowerPreview(Body.Yql body, boolean follows) {
    Compilation compilation = new Compilation(catalog, schemas, Pragmas.of(body.pragmas()), true);
    List<Body.Step> steps = body.steps();
    if (!Body.endsInOnlySelect(steps)) {
      throw StreamQException.invalid(
          body.position(),
          "A PREVIEW holds named expressions and then one SELECT, and writes nothing.");
    }
    Definitions definitions = Definitions.NONE;
    for (Body.Step step : steps) {
      definitions = compilation.blocks().define(step, declared(step, definitions));
    }
    Body.Show show = (Body.Show) steps.get(steps.size() - 1);
    Selection.Limit limited =
        show.rows() instanceof Selection.Limit limit
            ? limit
            : new Selection.Limit(show.rows(), Integer.MAX_VALUE, body.position());
    Selection.Sort sort = limited.input() instanceof Selection.Sort given ? given : null;
    Relation rows =
        new Selects(compilation, definitions)
            .lower(sort == null ? limited.input() : Sorting.withKeys(sort));
    List<Relation.Field> shown =
        rows.fields().subList(0, rows.fields().size() - (sort == null ? 0 : sort.keys().size()));
    if (!follows
        && compilation.waiting().isPresent()
        && (sort != null
            || !(show.rows() instanceof Selection.Limit)
            || !passesRowsOn(rows.node()))) {
      throw compilation
          .waiting()
          .orElseThrow()
          .refused(
              "With STREAMING = TRUE, a SELECT waits for new messages. It needs a LIMIT, and reads one topic with no JOIN, aggregate or ORDER BY.");
    }
    QueryPlan plan = PlanAssembly.assemble(compilation, List.of(rows.node()), List.of());
    if (follows) {
      requireFollowable(plan, sort != null, body);
    }
    return new Preview(
        plan,
        Containers.struct(Relation.names(shown), Relation.values(shown)).type(),
        limited.count(),
        sort == null ? null : Sorting.order(sort, rows.fields()),
        compilation.waiting().isPresent());
  }

  private static void requireFollowable(QueryPlan plan, boolean sorted, Body.Yql body) {
    List<YqlPlan.Node> nodes = ((YqlPlan) plan.body()).nodes();
    if (sorted
        || plan.reads().size() != 1
        || nodes.stream().filter(node -> node.inputs().isEmpty()).count() > 1
        || nodes.stream().anyMatch(node -> node.operation() instanceof Operation.Total)) {
      throw StreamQException.invalid(
          body.position(),
          "FOLLOW shows results as messages arrive. So its SELECT reads one topic, has no ORDER BY, and aggregates only in windows.");
    }
  }

  /** Whether each message gives its rows at once. */
  private static boolean passesRowsOn(Draft node) {
    return node.read != null
        || (node.inputs.size() == 1
            && !(node.operation instanceof Operation.Window
                || node.operation instanceof Operation.Join
                || node.operation instanceof Operation.Total)
            && passesRowsOn(node.inputs.get(0)));
  }

  private Definitions declared(Body.Step step, Definitions earlier) {
    return step instanceof Body.Declare declare
        ? earlier.with(declare.name().name(), new Definitions.Known(parameter(declare)))
        : earlier;
  }

  /**
   * Parses a parameter as a value of its declared type. The text is never spliced into the body.
   */
  private Expression parameter(Body.Declare declare) {
    String name = declare.name().name().substring(1);
    Type type = declare.type();
    String text = parameters.getOrDefault(name, declare.value());
    Object value =
        text == null || type.kind().isContainer() ? null : Scalars.parse(Texts.bytes(text), type);
    if (value == null && (text != null || !type.optional())) {
      throw StreamQException.invalid(
          declare.name().position(),
          text == null
              ? "The parameter "
                  + name
                  + " has no value. Add --param "
                  + name
                  + "=..., or write a value after its type: = \"...\""
              : "The parameter "
                  + name
                  + " is "
                  + Texts.quote(text)
                  + ", which is no "
                  + type.erased()
                  + ".");
    }
    return Expression.Constant.of(type.erased(), value);
  }

  private void requireDeclared(Body.Yql body) {
    List<String> declared =
        body.steps().stream()
            .flatMap(
                step ->
                    step instanceof Body.Declare declare
                        ? Stream.of(declare.name().name().substring(1))
                        : Stream.empty())
            .toList();
    for (String name : new TreeSet<>(parameters.keySet())) {
      if (!declared.contains(name)) {
        throw StreamQException.invalid(
            "Unknown parameter "
                + name
                + ". "
                + (declared.isEmpty()
                    ? "The body has no DECLARE."
                    : "The parameters are " + String.join(", ", declared) + "."));
      }
    }
  }
}
