package dev.streamq.parser;

import dev.streamq.ast.Quoting;
import dev.streamq.error.StreamQException;
import dev.streamq.parser.grammar.StreamQLexer;
import dev.streamq.parser.grammar.StreamQParser;
import dev.streamq.value.Type;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.antlr.v4.runtime.ParserRuleContext;

/** Turns the parse trees of types into {@link Type}s. */
final class TypeBuilder {
  private TypeBuilder() {}

  static Type type(StreamQParser.TypeContext tree) {
    Type type = tree.name() == null ? composite(tree.compositeType()) : primitive(tree.name());
    if (tree.OPEN() != null) {
      throw StreamQException.invalid(
          Tokens.position(tree), "The type " + type + " takes no size. Remove the brackets.");
    }
    return tree.QUESTION() == null ? type : type.withOptional(true);
  }

  static Type primitive(StreamQParser.NameContext tree) {
    return Type.named(Names.of(tree))
        .orElseThrow(
            () ->
                StreamQException.invalid(
                    Tokens.position(tree),
                    "The type "
                        + Names.of(tree)
                        + " is not supported. Use Bool, Int8 to Int64, Uint8 to Uint64, Float, Double, String, Utf8,"
                        + " Json, Uuid, Date, Datetime, Timestamp, Interval, List<...>, Dict<...>, Struct<...> or Tuple<...>."));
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
