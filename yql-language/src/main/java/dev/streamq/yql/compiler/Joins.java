package dev.streamq.yql.compiler;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Expr;
import dev.streamq.yql.ast.Selection;
import dev.streamq.yql.function.Coercions;
import dev.streamq.yql.function.library.RowFunctions;
import dev.streamq.yql.function.operator.Conversions;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Lowers one JOIN of a stream with a table. */
record Joins(Compilation compilation, Definitions definitions, Selection.Join clause) {
  private static final long DEFAULT_CACHED_ROWS = 100_000;
  private static final Pattern SETTING =
      Pattern.compile("(?i)(TTL|MaxCachedRows|MaxDelayedRows)\\W+([0-9]{1,9})\\b");

  private static final Pattern WITHOUT_EFFECT =
      Pattern.compile("(?i)\\b(ShuffleMode|FullscanLimit)\\W+\\w+");

  /** {@code any} says that one row for each key is enough. */
  record Side(Relation rows, boolean any) {}

  private record Key(Expression ofStream, Expression ofTable) {}

  Relation lower(Side left, Side right) {
    if (left.rows().node().isStream() && right.rows().node().isStream()) {
      throw refuse(
          "A JOIN of two streams is not supported in YQL: one side must be a catalog table in a database."
              + " A name that the catalog does not have counts as a topic, so check the table's name."
              + " To join two streams, write the body in Flink SQL, without DO BEGIN: AS INSERT INTO table SELECT ...");
    }
    boolean swapped = right.rows().node().isStream();
    Side stream = swapped ? right : left;
    Side table = swapped ? left : right;
    if (stream.any()) {
      throw refuse(
          "ANY on a stream is not supported: it would have to remember every key. Put it before the table.");
    }
    Operation.JoinKind kind = kind(swapped ? "RIGHT" : "LEFT");
    int width = stream.rows().node().width;
    List<Relation.Field> appended =
        table.rows().fields().stream()
            .map(field -> field.withValue(shifted(field.value(), width)))
            .toList();
    List<Key> keys = keys(stream.rows().fields(), appended, width);
    boolean appends = kind == Operation.JoinKind.INNER || kind == Operation.JoinKind.LEFT;
    Draft node =
        compilation.add(
            operation(kind, width, table, keys),
            List.of(stream.rows().node()),
            width + (appends ? table.rows().node().width : 0),
            clause.position());
    List<Relation.Field> fields = new ArrayList<>(stream.rows().fields());
    if (appends) {
      Set<String> shared = clause.using().stream().map(Expr.Name::name).collect(toSet());
      fields.addAll(
          swapped ? 0 : fields.size(),
          appended.stream()
              .map(field -> shared.contains(field.name()) ? Selects.hidden(field) : field)
              .toList());
    }
    return new Relation(node, fields);
  }

  private Operation.JoinKind kind(String streamSide) {
    return switch (clause.kind().replace(streamSide, "STREAM")) {
      case "INNER", "CROSS" -> Operation.JoinKind.INNER;
      case "STREAM" -> Operation.JoinKind.LEFT;
      case "STREAM SEMI" -> Operation.JoinKind.SEMI;
      case "STREAM ONLY" -> Operation.JoinKind.ONLY;
      default ->
          throw refuse(
              clause.kind()
                  + " JOIN is not supported here: a stream never ends, so no row of the table is known to be unmatched."
                  + " Use INNER, CROSS, or with the stream on the left LEFT, LEFT SEMI or LEFT ONLY.");
    };
  }

  private Operation operation(Operation.JoinKind kind, int width, Side table, List<Key> keys) {
    List<Operation> steps = new ArrayList<>();
    Draft base = table.rows().node();
    while (base.operation instanceof Operation.Filter
        || base.operation instanceof Operation.Project) {
      steps.add(0, base.operation);
      base = base.inputs.get(0);
    }
    if (!(base.operation instanceof Operation.TableRows rows)) {
      throw refuse(
          "The table side of a JOIN must be one catalog table, or a SELECT from it with at most a WHERE.");
    }
    List<Expression> ofStream = new ArrayList<>();
    List<Expression> ofTable = new ArrayList<>();
    for (Key key : keys) {
      Type ofRows = key.ofTable().type();
      // Converting to the common type could make different numbers equal, so such keys are compared
      // in the table's type.
      Expression sought =
          Coercions.mayRound(key.ofStream().type(), ofRows)
              ? Conversions.exact(key.ofStream(), ofRows)
              : key.ofStream();
      Type common = requireNonNull(Coercions.common(sought.type(), ofRows));
      // A lookup converts its keys to the table's types itself.
      ofStream.add(
          stored(clause.lookupHint() == null ? Coercions.convert(sought, common) : sought));
      ofTable.add(stored(Coercions.convert(key.ofTable(), common)));
    }
    String hint = clause.lookupHint();
    return new Operation.Join(
        kind,
        width,
        rows.table(),
        steps,
        table.rows().node().width,
        ofStream,
        ofTable,
        table.any(),
        hint == null ? null : lookup(hint, keys, steps));
  }

  private Expression stored(Expression key) {
    return compilation.budget().store(key, clause.position());
  }

  private Operation.Lookup lookup(String hint, List<Key> keys, List<Operation> steps) {
    Map<String, Long> settings = new HashMap<>();
    WITHOUT_EFFECT
        .matcher(hint)
        .results()
        .forEach(found -> compilation.noteNoEffect("The hint " + found.group(1)));
    Matcher setting = SETTING.matcher(WITHOUT_EFFECT.matcher(hint).replaceAll(""));
    while (setting.find()) {
      settings.put(setting.group(1).toUpperCase(Locale.ROOT), Long.valueOf(setting.group(2)));
    }
    if (!setting.replaceAll("").matches("[\\s(),'\"]*") || keys.isEmpty()) {
      throw refuse(
          "Write JOIN /*+ streamlookup(TTL seconds MaxCachedRows n) */ table ON ...; both settings may be left out.");
    }
    List<Integer> columns = new ArrayList<>();
    for (Key key : keys) {
      Expression value = key.ofTable();
      for (int i = steps.size() - 1; i >= 0 && value instanceof Expression.Column; i--) {
        value =
            steps.get(i) instanceof Operation.Project project
                ? value.over(project.values())
                : value;
      }
      if (!(value instanceof Expression.Column column) || columns.contains(column.index())) {
        throw refuse(
            "With streamlookup, each key must be a different, plain column of the table. Move any computation to the stream's side of the equality.");
      }
      columns.add(column.index());
    }
    return new Operation.Lookup(
        columns,
        settings.getOrDefault("TTL", 0L),
        settings.getOrDefault("MAXCACHEDROWS", DEFAULT_CACHED_ROWS));
  }

  private List<Key> keys(List<Relation.Field> stream, List<Relation.Field> table, int width) {
    Expr on = clause.on();
    if (clause.kind().equals("CROSS") != (on == null && clause.using().isEmpty())) {
      throw refuse("A CROSS JOIN has no ON or USING, and every other JOIN needs one.");
    }
    List<Key> keys = new ArrayList<>();
    for (Expr.Name name : clause.using()) {
      keys.add(
          key(
              new Scope(definitions, stream, null).find(null, name.name(), name.position()).value(),
              new Scope(definitions, table, null).find(null, name.name(), name.position()).value(),
              width));
    }
    if (on != null) {
      Scope both =
          new Scope(definitions, Stream.concat(stream.stream(), table.stream()).toList(), null);
      addKeys(compilation.expressions().condition(on, both, "ON"), width, keys);
    }
    return keys;
  }

  private void addKeys(Expression condition, int width, List<Key> keys) {
    String operator = condition instanceof Expression.Call call ? call.function() : "";
    List<Expression> sides = condition.children();
    if (operator.equals("AND")) {
      sides.forEach(part -> addKeys(part, width, keys));
    } else if (operator.equals("==")) {
      int ofTable = sides.get(0).columns().length() > width ? 0 : 1;
      keys.add(key(sides.get(1 - ofTable), sides.get(ofTable), width));
    } else {
      throw notEqualities();
    }
  }

  private Key key(Expression ofStream, Expression ofTable, int width) {
    if (ofStream.columns().length() > width
        || ofTable.columns().nextSetBit(0) < width
        || readsMessage(ofTable)) {
      throw notEqualities();
    }
    Type common = Coercions.common(ofStream.type(), ofTable.type());
    if (common == null || !common.isOrdered()) {
      throw refuse(
          "Cannot compare "
              + ofStream.type()
              + " with "
              + ofTable.type()
              + ". Convert one side with CAST, in an ON.");
    }
    return new Key(ofStream, shifted(ofTable, -width));
  }

  private static boolean readsMessage(Expression value) {
    return RowFunctions.systemColumns().containsValue(value)
        || value.children().stream().anyMatch(Joins::readsMessage);
  }

  private static Expression shifted(Expression value, int by) {
    return value.rewrite(
        part ->
            part instanceof Expression.Column column
                ? Optional.of(new Expression.Column(column.index() + by, column.type()))
                : Optional.empty());
  }

  private StreamQException notEqualities() {
    return refuse(
        "ON takes equalities between the stream and the table, joined by AND. Move other conditions to WHERE.");
  }

  private StreamQException refuse(String message) {
    return StreamQException.invalid(clause.position(), message);
  }
}
