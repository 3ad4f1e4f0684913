package dev.streamq.yql.function.library;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Operands;
import dev.streamq.yql.function.Values;
import dev.streamq.yql.function.operator.Containers;
import dev.streamq.yql.function.operator.Conversions;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Decimals;
import dev.streamq.yql.value.Fields;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Numbers;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonText;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** JSON_VALUE, JSON_EXISTS and JSON_QUERY. */
public final class JsonQueries {
  // The stored arguments, after the document and the path.
  private static final int DEFAULT_ON_EMPTY = 2;
  private static final int DEFAULT_ON_ERROR = 3;
  private static final int ERROR_ON_EMPTY = 4;
  private static final int ERROR_ON_ERROR = 5;
  private static final int RETURNING = 6;

  // These two are stored only if the call has either.
  private static final int PASSING = 7;
  private static final int WRAPPER = 8;

  private static final List<String> CLAUSES =
      List.of(
          "DEFAULT ON EMPTY",
          "DEFAULT ON ERROR",
          "ERROR ON EMPTY",
          "ERROR ON ERROR",
          "RETURNING",
          "PASSING",
          "WRAPPER");

  private static final String VALUE = "JSON_VALUE";
  private static final String QUERY = "JSON_QUERY";

  // No plan stores these two: see asKey.
  private static final String VALUE_AS_KEY = "JsonValueAsKey";
  private static final String DOCUMENT_AS_KEY = "JsonAsKey";

  private JsonQueries() {}

  public static void define(Library library) {
    library
        .function(VALUE)
        .checks(site -> check(site, null))
        .binds(operands -> bindValue(operands, JsonText::canonical));
    library.function(VALUE_AS_KEY).binds(operands -> bindValue(operands, JsonText::asKey));
    library
        .function(DOCUMENT_AS_KEY)
        .binds(operands -> operands.strict(args -> JsonText.asKey(args.bytes(0))));
    library
        .function(QUERY)
        .checks(site -> check(site, Type.JSON))
        .binds(operands -> bind(operands, (nodes, args) -> container(one(nodes))));
    library
        .function("JSON_EXISTS")
        .checks(site -> check(site, Type.BOOL))
        .binds(operands -> bind(operands, (nodes, args) -> true));
  }

  /**
   * Rewrites an expression for use in a key, so that a number taken from JSON as text gets its
   * shortest form. Adds the input columns that it reads to {@code columns}, since the expressions
   * behind them need the same rewriting.
   */
  public static Expression asKey(Expression value, BitSet columns) {
    return value.rewrite(
        part -> {
          String function = part instanceof Expression.Call call ? call.function() : "";
          if (function.equals(VALUE)) {
            return Optional.of(new Expression.Call(VALUE_AS_KEY, part.children(), part.type()));
          }
          if (function.equals(QUERY)
              || (part.type().equals(Type.YSON) && !(part instanceof Expression.Lambda))) {
            return Optional.of(new Expression.Call(DOCUMENT_AS_KEY, List.of(part), part.type()));
          }
          if (part instanceof Expression.Column column) {
            columns.set(column.index());
          }
          return Optional.empty();
        });
  }

  /**
   * The expression with {@link #asKey} applied to each text that it casts to an integer, since
   * "5.0" and "1e3" would give NULL.
   */
  public static Expression forIntegerCasts(Expression value, BitSet columns) {
    return value.rewrite(
        part ->
            part instanceof Expression.Call call
                    && call.function().equals("CAST")
                    && call.type().kind().isInteger()
                    && call.arguments().get(0).type().kind().isString()
                ? Optional.of(asKey(part, columns))
                : Optional.empty());
  }

  private static Evaluator bindValue(Operands operands, Function<JsonNode, byte[]> text) {
    Type type = operands.result();
    return bind(
        operands, (nodes, args) -> scalar(one(nodes), type, args.has(RETURNING) ? null : text));
  }

  private static Expression check(CallSite site, @Nullable Type fixedResult) {
    site.requireCount(site.count(), 2, 2 + CLAUSES.size());

    Type result = requireNonNullElse(fixedResult, Type.UTF8);
    if (site.count() > 2 && "RETURNING".equals(site.argument(2).name())) {
      result = site.argument(2).type().erased();
      if (fixedResult != null || result.kind().isContainer() || result.kind().isDocument()) {
        throw site.refuse(
            2, "RETURNING belongs to JSON_VALUE, and takes a string, number, Bool or time type.");
      }
    }
    Expression otherwise =
        Expression.Constant.of(result, Type.BOOL.equals(fixedResult) ? false : null);
    Expression absent = new Expression.Constant(Type.BOOL, null);
    List<Expression> arguments =
        new ArrayList<>(
            List.of(
                site.as(0, Type.STRING),
                site.value(1),
                otherwise,
                otherwise,
                absent,
                absent,
                absent,
                absent,
                absent));
    List<String> variables = new ArrayList<>();
    for (int i = 2; i < site.count(); i++) {
      int place = 2 + CLAUSES.indexOf(requireNonNullElse(site.argument(i).name(), ""));
      if (place < 2) {
        throw site.refuse(
            i, "After the path come only PASSING, RETURNING, a WRAPPER, ON EMPTY and ON ERROR.");
      }
      if (place == PASSING) {
        variables.addAll(site.typeOf(i).names());
      }
      arguments.set(place, clause(site, i, place, result));
    }
    site.checked(1, () -> new JsonPath(site.constantText(1), variables::contains));
    IntStream.range(2, site.count())
        .filter(i -> CLAUSES.get(0).equals(site.argument(i).name()))
        .forEach(i -> failOnUnfitDefault(site.value(i), arguments));
    boolean plain = arguments.subList(PASSING, WRAPPER + 1).stream().allMatch(absent::equals);
    return site.call(result, plain ? arguments.subList(0, PASSING) : arguments);
  }

  /** A DEFAULT ON EMPTY that the result's type cannot hold is an error, so ON ERROR applies. */
  private static void failOnUnfitDefault(Expression given, List<Expression> arguments) {
    Expression converted = arguments.get(DEFAULT_ON_EMPTY);
    if (converted.equals(given)
        || (given instanceof Expression.Constant literal
            && (literal.text() == null
                || (converted instanceof Expression.Constant fit && fit.text() != null)))) {
      return;
    }
    UnaryOperator<Expression> isNull =
        value -> new Expression.Call("IS NULL", List.of(value), Type.BOOL);
    Expression unfit =
        new Expression.Call("!=", List.of(isNull.apply(given), isNull.apply(converted)), Type.BOOL);
    for (int place : List.of(DEFAULT_ON_EMPTY, ERROR_ON_EMPTY)) {
      Expression own = arguments.get(place);
      arguments.set(
          place,
          new Expression.Call("IF", List.of(unfit, arguments.get(place + 1), own), own.type()));
    }
  }

  private static Expression clause(CallSite site, int index, int place, Type result) {
    if (place == WRAPPER && !site.function().equals(QUERY)) {
      throw site.refuse(index, "A WRAPPER belongs to JSON_QUERY.");
    }
    return switch (place) {
      case DEFAULT_ON_EMPTY, DEFAULT_ON_ERROR -> site.as(index, result);
      case PASSING -> variables(site.such(index, type -> type.kind() == Kind.STRUCT, "a Struct"));
      case WRAPPER -> site.as(index, Type.BOOL);
      default -> Expression.Constant.of(Type.BOOL, true);
    };
  }

  /** A JSON object of the Struct's members, in which a time is the number that CAST makes of it. */
  private static Expression variables(Expression struct) {
    List<Expression> values =
        IntStream.range(0, struct.type().names().size())
            .mapToObj(i -> Containers.member(struct, i))
            .map(
                value ->
                    value.type().kind().isInstant()
                        ? Conversions.cast(value, Type.INT64.withOptional(true))
                        : value)
            .toList();
    return new Expression.Call(
        "Yson::From", List.of(Containers.struct(struct.type().names(), values)), Type.YSON);
  }

  @FunctionalInterface
  private interface Outcome {
    @Nullable Object of(List<JsonNode> nodes, Values args);
  }

  private static Evaluator bind(Operands operands, Outcome outcome) {
    JsonPath path = new JsonPath(Texts.string((byte[]) operands.constant(1)), name -> true);
    boolean extended = operands.count() > PASSING;
    return operands.strictIn(
        1,
        args -> {
          try {
            List<JsonNode> nodes =
                path.select(
                    operands.compiler().tree(args.bytes(0)),
                    extended && args.has(PASSING)
                        ? JsonText.parse(args.bytes(PASSING))
                        : MissingNode.getInstance());
            if (extended && args.has(WRAPPER)) {
              nodes = wrapped(nodes, args.flag(WRAPPER, true));
            }
            if (!nodes.isEmpty()) {
              return outcome.of(nodes, args);
            }
          } catch (BadValueException e) {
            if (args.has(ERROR_ON_ERROR)) {
              throw e;
            }
            return args.items[DEFAULT_ON_ERROR];
          }
          if (args.has(ERROR_ON_EMPTY)) {
            throw new BadValueException(
                "The JSON path " + Texts.quote(args.text(1)) + " finds nothing");
          }
          return args.items[DEFAULT_ON_EMPTY];
        });
  }

  private static List<JsonNode> wrapped(List<JsonNode> nodes, boolean always) {
    return !always && nodes.size() == 1 && nodes.get(0).isContainerNode()
        ? nodes
        : List.of(JsonNodeFactory.instance.arrayNode().addAll(nodes));
  }

  private static JsonNode one(List<JsonNode> nodes) {
    if (nodes.size() > 1) {
      throw new BadValueException("The JSON path finds " + nodes.size() + " values, not one");
    }
    return nodes.get(0);
  }

  private static byte[] container(JsonNode node) {
    if (!node.isContainerNode()) {
      throw new BadValueException("The JSON path finds no object or array");
    }
    return JsonText.canonical(node);
  }

  /**
   * Without RETURNING any scalar becomes its {@code text}. With it, the JSON type must be the
   * matching one, but a Decimal may stand in quotes.
   */
  private static @Nullable Object scalar(
      JsonNode node, Type type, @Nullable Function<JsonNode, byte[]> text) {
    Kind kind = type.kind();
    if (node.isNull()) {
      return null;
    }
    Object value = null;
    if (kind == Kind.DECIMAL) {
      value = Fields.parse(node.asText(), type);
    } else if (node.isTextual()) {
      value = kind.isString() ? Texts.bytes(node.textValue()) : null;
    } else if (text != null) {
      value = node.isValueNode() ? text.apply(node) : null;
    } else if (node.isBoolean()) {
      value = kind == Kind.BOOL ? node.booleanValue() : null;
    } else if (node.isNumber() && !kind.isString() && kind != Kind.BOOL) {
      value = number(node, kind);
    }
    if (value == null) {
      throw new BadValueException("The JSON path finds a value that is no " + type);
    }
    return value;
  }

  private static @Nullable Object number(JsonNode node, Kind kind) {
    if (kind == Kind.UUID) {
      return null;
    }
    if (kind.isFloating()) {
      return Scalars.narrow(node.doubleValue(), kind);
    }
    if (kind.isInteger() && node.isLong()) {
      return Numbers.exact(node.longValue(), Kind.INT64, Type.of(kind));
    }
    if (kind.isInteger()) {
      // As in YQL, an integer type drops the fraction.
      BigDecimal whole =
          Decimals.rounded(Decimals.parse(node.asText()), Decimals.widest(0), RoundingMode.DOWN);
      return whole == null ? null : Scalars.exactInteger(whole, kind);
    }
    return Conversions.convert(number(node, Kind.INT64), Type.INT64, Type.of(kind));
  }
}
