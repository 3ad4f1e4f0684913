package dev.streamq.yql.plan;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.streamq.error.DeepStack;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The text of a plan's parts from which windows' uids and roles are hashed. Checkpoints hold those
 * hashes, so the text of a released part never changes, whatever becomes of its record.
 *
 * <p>The text is JSON without spaces. A part is an object with the members that are listed here, in
 * that order, less those that are null. An expression or operation that is a member of a part
 * starts with its kind, under {@code is} or {@code does}; one in a top-level list does not. A new
 * member must be null in every plan that an earlier release could compile.
 */
public final class CanonicalForm {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  private CanonicalForm() {}

  /** {@code value} is a part, a string, a number, a boolean, an enum, or a list of these. */
  public static String of(Object value) {
    return StoredJson.write(DeepStack.call(() -> tree(value, false)));
  }

  /** The MD5 of the text, written as a UUID. */
  public static String hash(String text) {
    return UUID.nameUUIDFromBytes(Texts.bytes(text)).toString();
  }

  private static JsonNode tree(Object value, boolean isMember) {
    if (value instanceof List<?> items) {
      ArrayNode array = JSON.arrayNode();
      items.forEach(item -> array.add(tree(item, isMember)));
      return array;
    }
    if (value instanceof Record) {
      Part part = part(value);
      ObjectNode object = JSON.objectNode();
      if (isMember && part.kind != null) {
        object.put(value instanceof Expression ? "is" : "does", part.kind);
      }
      part.members.forEach((name, member) -> object.set(name, tree(member, true)));
      return object;
    }
    return JSON.pojoNode(value instanceof Map<?, ?> options ? new TreeMap<>(options) : value);
  }

  private static Part part(Object value) {
    if (value instanceof Type type) {
      return new Part(null)
          .with("kind", type.kind())
          .with("optional", type.optional() ? true : null)
          .with("items", type.items().isEmpty() ? null : type.items())
          .with("names", type.names().isEmpty() ? null : type.names())
          .with("precision", type.kind() == Kind.DECIMAL ? type.precision() : null)
          .with("scale", type.kind() == Kind.DECIMAL ? type.scale() : null);
    }
    if (value instanceof Aggregate aggregate) {
      return new Part(null)
          .with("method", aggregate.method())
          .with("input", aggregate.input())
          .with("distinct", aggregate.distinct())
          .with("limit", aggregate.limit())
          .with("type", aggregate.type());
    }
    if (value instanceof StoredTable table) {
      return new Part(null)
          .with("path", table.path())
          .with("columns", table.columns())
          .with("types", table.types())
          .with("primaryKey", table.primaryKey())
          .with("options", table.options())
          .with("exactDecimals", table.exactDecimals() ? true : null);
    }
    if (value instanceof Operation.Decoding decoding) {
      return new Part(null)
          .with("schema", decoding.schema())
          .with("format", decoding.format())
          .with("table", decoding.table())
          .with("delimiter", decoding.delimiter())
          .with("skipsUndecodable", decoding.skipsUndecodable())
          .with("times", decoding.times())
          .with("key", decoding.key());
    }
    if (value instanceof Operation.Lookup lookup) {
      return new Part(null)
          .with("columns", lookup.columns())
          .with("ttlSeconds", lookup.ttlSeconds())
          .with("maxCachedRows", lookup.maxCachedRows())
          .with("multiGet", lookup.multiGet() ? true : null);
    }
    if (value instanceof OwnTime time) {
      return new Part(null).with("value", time.value()).with("shift", time.shift());
    }
    return value instanceof Expression expression
        ? expression.accept(new ExpressionParts())
        : ((Operation) value).accept(new OperationParts());
  }

  private static final class ExpressionParts implements Expression.Visitor<Part> {
    @Override
    public Part constant(Expression.Constant constant) {
      // A literal's digits beyond a Double's precision matter only once it has become a Decimal.
      String text = constant.value() instanceof Double real ? real.toString() : constant.text();
      return new Part("constant").with("type", constant.type()).with("text", text);
    }

    @Override
    public Part column(Expression.Column column) {
      return new Part("column").with("index", column.index()).with("type", column.type());
    }

    @Override
    public Part call(Expression.Call call) {
      return new Part("call")
          .with("function", call.function())
          .with("arguments", call.arguments())
          .with("type", call.type());
    }

    @Override
    public Part selected(Expression.Selected selected) {
      // Where the table is, and its password, can change without a replay.
      StoredTable table = selected.table();
      return new Part("selected")
          .with("table", table == null ? null : table.withOptions(Map.of()))
          .with("steps", selected.steps())
          .with("isList", selected.isList());
    }

    @Override
    public Part lambda(Expression.Lambda lambda) {
      return new Part("lambda").with("parameters", lambda.parameters()).with("body", lambda.body());
    }

    @Override
    public Part parameter(Expression.Parameter parameter) {
      return new Part("parameter").with("id", parameter.id()).with("type", parameter.type());
    }
  }

  private static final class OperationParts implements PlanVisitor<Part> {
    @Override
    public Part scan(Operation.Scan scan) {
      return new Part("scan")
          .with("decoding", scan.decoding())
          .with("time", scan.time())
          .with("idleTimeoutMillis", scan.idleTimeoutMillis());
    }

    @Override
    public Part tableRows(Operation.TableRows rows) {
      return new Part("table-rows").with("table", rows.table());
    }

    @Override
    public Part oneRow(Operation.OneRow oneRow) {
      return new Part("one-row");
    }

    @Override
    public Part filter(Operation.Filter filter) {
      return new Part("filter").with("condition", filter.condition());
    }

    @Override
    public Part project(Operation.Project project) {
      return new Part("project").with("values", project.values()).with("names", project.names());
    }

    @Override
    public Part flatten(Operation.Flatten flatten) {
      return new Part("flatten").with("list", flatten.list()).with("width", flatten.width());
    }

    @Override
    public Part union(Operation.Union union) {
      return new Part("union");
    }

    @Override
    public Part limit(Operation.Limit limit) {
      return new Part("limit").with("count", limit.count());
    }

    @Override
    public Part total(Operation.Total total) {
      return new Part("total").with("aggregates", total.aggregates());
    }

    @Override
    public Part join(Operation.Join join) {
      return new Part("join")
          .with("kind", join.kind())
          .with("width", join.width())
          .with("table", join.table())
          .with("steps", join.steps())
          .with("tableWidth", join.tableWidth())
          .with("keys", join.keys())
          .with("tableKeys", join.tableKeys())
          .with("any", join.any())
          .with("lookup", join.lookup());
    }

    @Override
    public Part window(Operation.Window window) {
      return new Part("window")
          .with("keys", window.keys())
          .with("aggregates", window.aggregates())
          .with("hop", window.hop())
          .with("length", window.length())
          .with("delay", window.delay())
          .with("granularity", window.granularity())
          .with("zone", window.zone())
          .with("time", window.time());
    }

    @Override
    public Part writeTopic(Operation.WriteTopic write) {
      throw noForm();
    }

    @Override
    public Part writeTable(Operation.WriteTable write) {
      throw noForm();
    }

    private static IllegalArgumentException noForm() {
      return new IllegalArgumentException(
          "No state depends on a write, so it has no canonical form.");
    }
  }

  private static final class Part {
    final @Nullable String kind;
    final Map<String, Object> members = new LinkedHashMap<>();

    Part(@Nullable String kind) {
      this.kind = kind;
    }

    Part with(String name, @Nullable Object value) {
      if (value != null) {
        members.put(name, value);
      }
      return this;
    }
  }
}
