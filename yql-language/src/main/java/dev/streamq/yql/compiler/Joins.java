package dev.streamq.yql.compiler;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Alternative;
import dev.streamq.yql.ast.Expr;
import dev.streamq.yql.ast.Selection;
import dev.streamq.yql.function.Coercions;
import dev.streamq.yql.function.library.RowFunctions;
import dev.streamq.yql.function.operator.Conversions;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lowers one JOIN of a stream with a table. */
record Joins(Compilation compilation, Definitions definitions, Selection.Join clause) {

  /** {@code any} says that one row for each key is enough. */
  record Side(Relation rows, boolean any) {}

  private record Key(Expression ofStream, Expression ofTable) {
    /** An equality gives two Lists one type, but a lookup seeks in the table's column as it is. */
    Key unconverted() {
      return ofTable instanceof Expression.Call call
              && Set.of("CAST", "Widen").contains(call.function())
              && call.type()
                  .equals(Coercions.common(ofStream.type(), call.arguments().get(0).type()))
          ? new Key(ofStream, call.arguments().get(0))
          : this;
    }
  }

  Relation lower(Side left, Side right) {
    refuseTwoStreams(left, right);
    boolean swapped = right.rows().node().isStream();
    Side stream = swapped ? right : left;
    Side table = swapped ? left : right;
    if (stream.any()) {
      throw refuse(
          "ANY on a stream is not supported: it would have to remember every key. Put it before the table.");
    }
    Operation.JoinKind kind = kind(swapped ? "RIGHT" : "LEFT");
    int width = stream.rows().node().width;
    LookupHint hint = hint(kind, table);
    boolean multiGet = hint != null && hint.multiGet();
    List<Relation.Field> appended =
        table.rows().fields().stream()
            .map(field -> multiGet ? field.withValue(listed(field.value())) : field)
            .map(field -> field.withValue(shifted(field.value(), width)))
            .toList();
    List<Key> keys =
        keys(stream.rows().fields(), appended, width).stream()
            .map(key -> multiGet ? key.unconverted() : key)
            .toList();
    boolean appends = kind == Operation.JoinKind.INNER || kind == Operation.JoinKind.LEFT;
    Draft node =
        compilation.add(
            operation(kind, width, table, keys, hint),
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

  private void refuseTwoStreams(Side left, Side right) {
    if (left.rows().node().isStream() && right.rows().node().isStream()) {
      throw refuse(
          "A JOIN of two streams is not supported in YQL: one side must be a catalog table in a database."
              + " A name that the catalog does not have counts as a topic, so check the table's name."
              + " To join two streams, or a stream with files in S3, write the body in Flink SQL, without DO BEGIN, as "
              + Alternative.FILES.example()
              + " does.");
    }
  }

  private @Nullable LookupHint hint(Operation.JoinKind kind, Side table) {
    if (clause.lookupHint() == null) {
      return null;
    }
    LookupHint hint = LookupHint.parse(clause.lookupHint(), compilation, clause.position());
    if (hint.multiGet() && (kind != Operation.JoinKind.LEFT || !table.any())) {
      throw refuse(
          "MultiGet gives one match or NULL for each item of a List. Write LEFT JOIN /*+ streamlookup(MultiGet true) */ ANY table.");
    }
    return hint;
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

  /** A column of the table, as the List that MultiGet makes of it. */
  private Expression listed(Expression value) {
    if (!(value instanceof Expression.Column column)) {
      throw refuse("MultiGet cannot follow FLATTEN COLUMNS. Select the members instead.");
    }
    return new Expression.Column(column.index(), Type.list(column.type().withOptional(true)));
  }

  private Operation operation(
      Operation.JoinKind kind, int width, Side table, List<Key> keys, @Nullable LookupHint hint) {
    TableSelect select =
        TableSelect.of(table.rows().node())
            .filter(TableSelect::canBeJoined)
            .orElseThrow(
                () ->
                    refuse(
                        "The table side of a JOIN must be one catalog table or AS_TABLE, or a SELECT from it with at most a WHERE."));
    if (hint != null && select.table() == null) {
      throw refuse("The hint streamlookup is for a table in a database. Remove it.");
    }
    Operation.Lookup lookup = hint == null ? null : lookup(hint, keys, select.steps());
    List<Expression> ofStream = new ArrayList<>();
    List<Expression> ofTable = new ArrayList<>();
    for (Key key : keys) {
      if (hint != null && hint.multiGet()) {
        ofStream.add(stored(key.ofStream()));
        ofTable.add(stored(itemOf(key)));
        continue;
      }
      Type ofRows = key.ofTable().type();
      // Converting to the common type could make different numbers equal, so such keys are compared
      // in the table's type.
      Expression sought =
          Coercions.mayRound(key.ofStream().type(), ofRows)
              ? Conversions.exact(key.ofStream(), ofRows)
              : key.ofStream();
      Type common = requireNonNull(Coercions.common(sought.type(), ofRows));
      // A lookup converts its keys to the table's types itself.
      ofStream.add(stored(hint == null ? Coercions.convert(sought, common) : sought));
      ofTable.add(stored(Coercions.convert(key.ofTable(), common)));
    }

    return new Operation.Join(
        kind,
        width,
        select.table(),
        select.steps(),
        table.rows().node().width,
        ofStream,
        ofTable,
        table.any(),
        lookup);
  }

  /** The table's column in which MultiGet seeks the items of the stream's List. */
  private static Expression itemOf(Key key) {
    Expression.Column column = (Expression.Column) key.ofTable();
    return new Expression.Column(column.index(), column.type().item(0).erased());
  }

  private Expression stored(Expression key) {
    return compilation.budget().store(key, clause.position());
  }

  private Operation.Lookup lookup(LookupHint hint, List<Key> keys, List<Operation> steps) {
    if (keys.isEmpty()) {
      throw refuse(LookupHint.USAGE);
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
    return new Operation.Lookup(columns, hint.ttlSeconds(), hint.maxCachedRows(), hint.multiGet());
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
