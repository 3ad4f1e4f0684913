package dev.streamq.yql.parser;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Expr;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.parser.grammar.StreamQLexer;
import dev.streamq.yql.parser.grammar.StreamQParser;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Decimals;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Type;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.antlr.v4.runtime.ParserRuleContext;

/** Turns the parse trees of types into {@link Type}s. */
final class TypeBuilder {
  private TypeBuilder() {}

  static Type type(StreamQParser.TypeContext tree) {
    Type type =
        tree.simpleType() == null ? composite(tree.compositeType()) : simple(tree.simpleType());
    return tree.optional.isEmpty() ? type : type.withOptional(true);
  }

  static Type simple(StreamQParser.SimpleTypeContext tree) {
    if (isDecimal(Names.of(tree.name()))) {
      return decimal(
          tree.NUMBER().stream().map(number -> Literals.of(number.getSymbol())).toList(),
          Tokens.position(tree));
    }
    Type type = primitive(tree.name());
    if (tree.OPEN() != null) {
      throw StreamQException.invalid(
          Tokens.position(tree), "The type " + type + " takes no size. Remove the brackets.");
    }
    return type;
  }

  static boolean isDecimal(String name) {
    return name.equalsIgnoreCase(Kind.DECIMAL.name());
  }

  static Type decimal(List<? extends Expr> sizes, SourcePosition position) {
    if (sizes.size() != 2
        || !(sizes.get(0) instanceof Expr.Literal first && first.value() instanceof Long precision)
        || !(sizes.get(1) instanceof Expr.Literal second && second.value() instanceof Long scale)) {
      throw StreamQException.invalid(
          position,
          "A Decimal needs its digits, and how many of them stand after the point: the type Decimal(22, 2), or the value Decimal(\"1.25\", 22, 2).");
    }
    try {
      return Decimals.type(precision, scale);
    } catch (BadValueException e) {
      throw StreamQException.invalid(position, e.getMessage() + ".");
    }
  }

  private static Type primitive(StreamQParser.NameContext tree) {
    return Type.named(Names.of(tree))
        .orElseThrow(
            () ->
                StreamQException.invalid(
                    Tokens.position(tree),
                    "The type "
                        + Names.of(tree)
                        + " is not supported. Use Bool, Int8 to Int64, Uint8 to Uint64, Float, Double, Decimal(p, s), String, Utf8,"
                        + " Json, Uuid, Date, Datetime, Timestamp, Interval,"
                        + " Date32, Datetime64, Timestamp64, Interval64, TzDate, TzDatetime, TzTimestamp, List<...>, Dict<...>, Struct<...> or Tuple<...>."));
  }

  static Type composite(StreamQParser.CompositeTypeContext tree) {
    int kind = tree.kind.getType();
    if (kind == StreamQLexer.STRUCT) {
      return struct(tree.field(), field -> type(field.type()));
    }
    List<Type> items = tree.type().stream().map(TypeBuilder::type).toList();
    if (kind == StreamQLexer.TUPLE) {
      return Type.tuple(items);
    }
    int wanted = kind == StreamQLexer.DICT ? 2 : 1;
    if (items.size() != wanted) {
      throw StreamQException.invalid(
          Tokens.position(tree),
          tree.kind.getText()
              + " takes "
              + (wanted == 1 ? "one type." : "a key and a value type."));
    }
    return switch (kind) {
      case StreamQLexer.DICT -> Type.dict(items.get(0), items.get(1));
      case StreamQLexer.LIST -> Type.list(items.get(0));
      default -> items.get(0).withOptional(true);
    };
  }

  /** Columns are optional unless they say NOT NULL. */
  static Type schema(List<StreamQParser.ColumnContext> columns) {
    return struct(columns, column -> type(column.type()).withOptional(column.NOT() == null));
  }

  private static <T extends ParserRuleContext> Type struct(
      List<T> members, Function<T, Type> typeOf) {
    Map<String, Type> types = new LinkedHashMap<>();
    for (T member : members) {
      if (types.put(Names.of(member), typeOf.apply(member)) != null) {
        throw StreamQException.invalid(
            Tokens.position(member),
            Quoting.name(Names.of(member)) + " is declared twice. Remove one.");
      }
    }
    return Type.struct(List.copyOf(types.keySet()), List.copyOf(types.values()));
  }
}
