package dev.streamq.yql.compiler;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Alternative;
import dev.streamq.yql.ast.Expr;
import dev.streamq.yql.ast.Selection;
import dev.streamq.yql.ast.TopicName;
import dev.streamq.yql.function.Evaluators;
import dev.streamq.yql.function.library.RowFunctions;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lowers what stands after FROM or JOIN. */
final class Sources {
  private static final String GRANULARITY = "WATERMARK_GRANULARITY";
  private static final String IDLE_TIMEOUT = "WATERMARK_IDLE_TIMEOUT";

  private final Compilation compilation;
  private final Definitions definitions;
  private final Selects selects;

  Sources(Compilation compilation, Definitions definitions, Selects selects) {
    this.compilation = compilation;
    this.definitions = definitions;
    this.selects = selects;
  }

  Relation lower(Selection.Source source) {
    ReadHints hints = new ReadHints(source.hints(), compilation.expressions(), definitions);
    Relation rows =
        source.rows() instanceof Selection.Path path
            ? named(path, hints)
            : selects.lower(source.rows());
    if (source.alias() != null) {
      rows = rows.ownedBy(source.alias());
    }
    Expr watermark = source.hints().watermark();
    if (watermark != null) {
      // Other SELECTs may read the same rows with another lag, so the WATERMARK gets its own node.
      Draft marker =
          compilation.add(
              new Operation.Union(), List.of(rows.node()), rows.node().width, watermark.position());
      rows = new Relation(marker, rows.fields());
    }
    eventTime(rows, watermark, hints);
    hints.requireAllUsed();
    return source.flatten() == null
        ? rows
        : new Flattening(compilation, definitions, source.flatten()).apply(rows);
  }

  private Relation named(Selection.Path path, ReadHints hints) {
    if (!path.isTopic()
        && path.parts().get(0) instanceof Expr.Variable variable
        && definitions.get(variable, compilation.budget()) instanceof Definitions.Rows rows) {
      return rows.relation();
    }
    List<String> name = compilation.path(path, definitions);
    Catalog.Table table = compilation.table(name, path).orElse(null);
    Relation rows;
    if (table == null) {
      TopicName topic = topic(name, path.position());
      KafkaCluster cluster =
          new KafkaCluster(topic.source(), compilation.pragmas().readProperties());
      rows =
          scan(
              new Decodings(compilation, hints, topic).decoding(),
              new Draft.Read(cluster, List.of(topic.name())),
              path);
    } else if (table.holdsFiles()) {
      throw StreamQException.invalid(path.position(), Alternative.FILES.refusal());
    } else if (table.topics() == null) {
      Type columns = table.columns();
      Draft node =
          compilation.add(
              new Operation.TableRows(table.stored()),
              List.of(),
              columns.items().size(),
              path.position());
      rows = Relation.of(node, columns.names(), columns.items());
    } else {
      Draft.Read read =
          new Draft.Read(table.topics().readCluster(), table.topics().write().topics());
      rows = scan(Operation.Decoding.of(table.columns(), table.stored()), read, path);
    }
    if (rows.node().read != null) {
      rows.node().zone = hints.zone();
    }
    return rows.ownedBy(name.get(name.size() - 1));
  }

  /** For a name that is no catalog table. */
  static TopicName topic(List<String> path, SourcePosition position) {
    if (path.size() > 2) {
      throw StreamQException.invalid(
          position,
          "There is no catalog table "
              + String.join(".", path)
              + ". A topic with dots in its name goes in back quotes.");
    }
    return new TopicName(
        path.size() == 2 ? path.get(0) : null, path.get(path.size() - 1), position);
  }

  private Relation scan(Operation.Decoding decoding, Draft.Read read, Selection.Path path) {
    Type schema = decoding.columns();
    Draft node =
        compilation.add(
            new Operation.Scan(decoding, null, 0),
            List.of(),
            schema.items().size(),
            path.position());
    node.read = read;
    List<Relation.Field> fields =
        new ArrayList<>(Relation.of(node, schema.names(), schema.items()).fields());
    Map<String, Expression> hidden = RowFunctions.systemColumns();
    List<Relation.Field> undeclared =
        fields.subList(decoding.schema().items().size(), fields.size());
    undeclared.forEach(field -> hidden.put(field.name(), field.value()));
    undeclared.clear();
    hidden.forEach((name, value) -> fields.add(new Relation.Field(null, name, value, true)));
    return new Relation(node, fields);
  }

  private void eventTime(Relation rows, @Nullable Expr watermark, ReadHints hints) {
    hints
        .take(IDLE_TIMEOUT)
        .ifPresent(
            hint ->
                compilation
                    .times()
                    .setIdleTimeout(rows.node(), hints.millis(hint), hint.position()));
    if (watermark == null) {
      return;
    }
    SourcePosition position = watermark.position();
    Expression time =
        EventTimes.withoutUnwrap(
            compilation
                .expressions()
                .lower(watermark, new Scope(definitions, rows.fields(), null)));
    if (!time.type().kind().isTime()) {
      throw StreamQException.invalid(
          position,
          "A WATERMARK is a Timestamp minus an interval, such as __ydb_write_time - Interval(\"PT5S\").");
    }
    long lag = 0;
    if (time instanceof Expression.Call minus && minus.function().equals("-")) {
      Expression given = EventTimes.withoutUnwrap(minus.arguments().get(1));
      lag =
          Windows.millis(
              Evaluators.isConstant(given) ? constantOrNull(given) : null,
              message -> StreamQException.invalid(position, message));
      time = minus.arguments().get(0);
    }
    long granularity = Math.max(1, hints.take(GRANULARITY).map(hints::millis).orElse(1000L));
    compilation.times().declare(rows.node(), new Draft.Watermark(time, lag, granularity), position);
  }

  private static @Nullable Long constantOrNull(Expression interval) {
    try {
      return (Long) Evaluators.constant(interval);
    } catch (BadValueException e) {
      return null;
    }
  }
}
