package dev.streamq.yql.compiler;

import static java.util.stream.Collectors.joining;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.error.Suggestions;
import dev.streamq.yql.ast.Alternative;
import dev.streamq.yql.ast.Body;
import dev.streamq.yql.ast.Expr;
import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.ast.TopicName;
import dev.streamq.yql.function.Coercions;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Guarantee;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.plan.TopicWrite;
import dev.streamq.yql.value.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lowers the INSERTs and UPSERTs of a body. */
final class Inserts {

  private final Compilation compilation;
  private final List<TopicWrite> writes = new ArrayList<>();
  private final List<Draft> sinks = new ArrayList<>();
  private final Map<List<String>, SourcePosition> upserted = new LinkedHashMap<>();

  Inserts(Compilation compilation) {
    this.compilation = compilation;
  }

  List<TopicWrite> writes() {
    return writes;
  }

  /** Call it once all have been added. */
  List<Draft> sinks() {
    for (Draft node : compilation.nodes()) {
      StoredTable joined = node.operation instanceof Operation.Join join ? join.table() : null;
      if (joined != null && upserted.containsKey(joined.path())) {
        throw StreamQException.invalid(
            upserted.get(joined.path()),
            "A query cannot both JOIN and write the table "
                + joined.name()
                + ": a replay would read its own output. Use two tables.");
      }
    }
    return sinks;
  }

  void add(Body.Insert insert, Definitions definitions) {
    SourcePosition position = insert.target().position();
    List<String> name = compilation.path(insert.target(), definitions);
    Catalog.Table table = compilation.table(name, insert.target()).orElse(null);
    Relation rows = renamed(new Selects(compilation, definitions).lower(insert.rows()), insert);
    if (!rows.node().isStream()) {
      throw StreamQException.invalid(
          insert.rows().position(),
          "This SELECT reads no topic, so it is not a stream. Select FROM a topic, and JOIN any tables.");
    }
    requireVerb(insert, table, String.join(".", name));
    sinks.add(
        table == null
            ? toTopic(insert, Sources.topic(name, position), rows)
            : toTable(insert, table, rows));
  }

  private static void requireVerb(Body.Insert insert, Catalog.@Nullable Table table, String name) {
    boolean keyed = table != null && !table.stored().primaryKey().isEmpty();
    boolean topic = table == null || table.topics() != null;
    String problem = null;
    if (!keyed && table != null && table.holdsFiles()) {
      problem = Alternative.FILES.refusal();
    } else if (!keyed && !topic) {
      problem =
          "The table "
              + name
              + " has no primary key, so a replay would repeat its rows. Declare it with one, and write UPSERT INTO.";
    } else if (keyed && !insert.verb().equals("UPSERT")) {
      problem =
          insert.verb()
              + " INTO the table "
              + name
              + " is not supported. Write UPSERT INTO, which makes replays harmless.";
    } else if (!keyed && !insert.verb().equals("INSERT")) {
      problem =
          insert.verb()
              + " needs a catalog table with a primary key, and "
              + name
              + " is not such a table. For a topic, write INSERT INTO.";
    }
    if (problem != null) {
      throw StreamQException.invalid(insert.target().position(), problem);
    }
  }

  private static Relation renamed(Relation rows, Body.Insert insert) {
    List<Expr.Name> names = insert.columns();
    if (names.isEmpty()) {
      return rows;
    }
    if (names.size() != rows.fields().size()) {
      throw StreamQException.invalid(
          names.get(0).position(),
          "The column list has "
              + names.size()
              + " columns, and the SELECT has "
              + rows.fields().size()
              + ". Give one name for each column of the SELECT.");
    }
    Relation renamed =
        Relation.of(
            rows.node(), names.stream().map(Expr.Name::name).toList(), types(rows.fields()));
    Selects.requireDistinctNames(renamed.fields(), names.get(0).position());
    return renamed;
  }

  private static List<Type> types(List<Relation.Field> fields) {
    return fields.stream().map(field -> field.value().type()).toList();
  }

  private Draft toTopic(Body.Insert insert, TopicName topic, Relation rows) {
    TopicOutput parts = new TopicOutput(compilation, insert, topic, rows);
    Operation write = parts.write(writes.size());
    writes.add(
        new TopicWrite(
            KafkaCluster.of(topic.source()),
            List.of(topic.name()),
            guarantee(insert.options(), TopicOutput.OPTIONS)));
    return compilation.add(write, List.of(rows.node()), 0, insert.rows().position());
  }

  private Draft toTable(Body.Insert insert, Catalog.Table table, Relation rows) {
    SourcePosition position = insert.target().position();
    Catalog.Topics topics = table.topics();
    Guarantee guarantee = guarantee(insert.options(), List.of());
    if (topics == null && upserted.put(table.stored().path(), position) != null) {
      throw StreamQException.invalid(
          position,
          "The table "
              + table.stored().name()
              + " is written twice. Join the SELECTs with UNION ALL.");
    }
    Map<String, Expression> given = columnsFor(table, rows, position);
    StoredTable whole = table.stored();
    // A database keeps the old values of the columns that an UPSERT leaves out, whereas a message
    // must have all columns.
    List<String> names =
        whole.columns().stream().filter(name -> topics != null || given.containsKey(name)).toList();
    List<Expression> values =
        names.stream()
            .map(name -> given.getOrDefault(name, new Expression.Constant(Type.NULL, null)))
            .toList();
    StoredTable written =
        new StoredTable(
            whole.path(),
            names,
            names.stream().map(name -> whole.types().get(whole.columns().indexOf(name))).toList(),
            whole.primaryKey(),
            whole.options(),
            false);
    Operation write =
        new Operation.WriteTable(
            written,
            values.stream().map(Expression::type).toList(),
            topics == null ? null : writes.size());
    if (topics != null) {
      TopicWrite own = topics.write();
      writes.add(guarantee == null ? own : new TopicWrite(own.cluster(), own.topics(), guarantee));
    }
    return compilation.add(
        write, List.of(compilation.project(rows.node(), names, values, position)), 0, position);
  }

  private static Map<String, Expression> columnsFor(
      Catalog.Table table, Relation rows, SourcePosition position) {
    Type columns = table.columns();
    String name = table.stored().name();
    Map<String, Expression> given = new HashMap<>();
    for (Relation.Field field : rows.fields()) {
      int index = columns.names().indexOf(field.name());
      String column = Quoting.name(field.name());
      if (index < 0) {
        throw StreamQException.invalid(
            position,
            "The table "
                + name
                + " has no column "
                + column
                + ". Columns are matched by name, so rename it with AS."
                + Suggestions.among(field.name(), columns.names()));
      }
      Type wanted = columns.item(index).erased();
      Type type = field.value().type();
      if (Coercions.common(wanted, type) == null
          || (wanted.kind().isInteger() && type.kind().isNumber() && !Coercions.isWhole(type))) {
        throw StreamQException.invalid(
            position,
            "The column "
                + column
                + " of "
                + name
                + " is "
                + wanted
                + ", not "
                + type
                + ". Convert it with CAST.");
      }
      given.put(field.name(), DecimalColumns.forTable(field.value(), rows.node(), wanted));
    }
    for (int i = 0; i < columns.names().size(); i++) {
      if (!columns.item(i).optional() && !given.containsKey(columns.names().get(i))) {
        throw StreamQException.invalid(
            position,
            "The column "
                + Quoting.name(columns.names().get(i))
                + " of "
                + name
                + " is a key or NOT NULL. Add it to the SELECT.");
      }
    }
    return given;
  }

  private static @Nullable Guarantee guarantee(List<Option> options, List<String> others) {
    Guarantee guarantee = null;
    for (Option option : options) {
      if (option.key().equals(Guarantee.OPTION)) {
        guarantee = Guarantee.of(option);
      } else if (!others.contains(option.key())) {
        throw option.unknown(
            Stream.concat(Stream.of(Guarantee.OPTION), others.stream()).collect(joining(", ")));
      }
    }
    return guarantee;
  }
}
