package dev.streamq.yql.function.operator;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.error.Suggestions;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Coercions;
import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.Evaluators;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Operands;
import dev.streamq.yql.function.Values;
import dev.streamq.yql.function.library.YsonFunctions;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.ValueOrder;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Building Structs, Tuples, Lists and Dicts, and taking them apart. */
public final class Containers {
  private Containers() {}

  public static void define(Library library) {
    Function<Operands, Evaluator> collect =
        operands -> row -> Evaluators.evalAll(operands.all(), row);
    library.function("AsStruct").checks(Containers::checkStruct).binds(collect);
    library
        .function("AsTuple")
        .checks(site -> tuple(site.expect(0, Definition.MANY).values()))
        .binds(collect);
    library
        .function("AsList", "AsListStrict")
        .checks(site -> list(site, site.expect(0, Definition.MANY).values()))
        .binds(collect);
    library
        .function("Member")
        .binds(
            operands -> {
              int index = (int) (long) operands.constant(1);
              return operands.onFirst(args -> args.list(0)[index]);
            });
    library
        .function("[]")
        .checks(Containers::checkIndex)
        .binds(operands -> operands.strict(Containers::item));

    defineDicts(library);
  }

  private static void defineDicts(Library library) {
    library
        .function("ToDict")
        .checks(site -> dict(site, site.expect(1, 1).list(0)))
        .binds(
            operands -> {
              ValueOrder order = new ValueOrder(operands.result().item(0));
              return operands.strict(args -> withUniqueKeys(args.list(0), order));
            });
    library
        .function("AsDict", "AsDictStrict")
        .expands(site -> dict(site, list(site, site.expect(0, Definition.MANY).values())));
    library
        .function("AsSet", "AsSetStrict")
        .expands(
            site -> {
              Expression none = new Expression.Constant(Type.NULL, null);
              List<Expression> keys = site.expect(0, Definition.MANY).values();
              return dict(
                  site, list(site, keys.stream().map(key -> tuple(List.of(key, none))).toList()));
            });
    lookup(
        library.function("DictLookup"),
        dict -> dict.item(1),
        pair -> pair == null ? null : pair[1]);
    lookup(library.function("DictContains"), dict -> Type.BOOL, pair -> pair != null);
    view(library.function("DictLength"), dict -> Type.UINT64, args -> (long) args.list(0).length);
    view(library.function("DictHasItems"), dict -> Type.BOOL, args -> args.list(0).length > 0);
    view(
        library.function("DictItems"),
        dict -> Type.list(Type.tuple(dict.items())),
        args -> args.list(0));
    view(
        library.function("DictKeys"),
        dict -> Type.list(dict.item(0)),
        args -> side(args.list(0), 0));
    view(
        library.function("DictPayloads"),
        dict -> Type.list(dict.item(1)),
        args -> side(args.list(0), 1));
  }

  public static Expression struct(List<String> names, List<Expression> members) {
    return new Expression.Call(
        "AsStruct", members, Type.struct(names, members.stream().map(Expression::type).toList()));
  }

  public static Expression tuple(List<Expression> members) {
    return new Expression.Call(
        "AsTuple", members, Type.tuple(members.stream().map(Expression::type).toList()));
  }

  /** A member of a Struct or Tuple. */
  public static Expression member(Expression owner, int index) {
    return new Expression.Call(
        "Member",
        List.of(owner, Expression.Constant.of(Type.INT32, (long) index)),
        owner.type().item(index));
  }

  /** {@code owner.name}: a member, a Tuple's item by number, or a key of a Dict or a document. */
  public static Expression member(Expression owner, String name, SourcePosition position) {
    Type type = owner.type();
    Expression key = Expression.Constant.of(Type.STRING, Texts.bytes(name));
    if (type.kind().isDocument()) {
      return YsonFunctions.lookup(owner, key);
    }
    if (type.kind() == Kind.DICT && type.item(0).kind().isString()) {
      return new Expression.Call("DictLookup", List.of(owner, key), type.item(1));
    }
    int index =
        type.kind() == Kind.TUPLE && name.matches("[0-9]{1,6}")
            ? Integer.parseInt(name)
            : type.names().indexOf(name);
    if (index < 0 || index >= type.items().size()) {
      throw StreamQException.invalid(
          position,
          "A value of type "
              + type
              + " has no member "
              + Quoting.name(name)
              + "."
              + Suggestions.among(name, type.names()));
    }
    return member(owner, index);
  }

  public static Expression list(CallSite site, List<Expression> items) {
    Coercions.Unified all = site.unify(items);
    return new Expression.Call("AsList", all.values(), Type.list(all.type()));
  }

  private static Expression checkStruct(CallSite site) {
    return struct(memberNames(site), site.values());
  }

  /** The names of the arguments, each of which must have its own. */
  public static List<String> memberNames(CallSite site) {
    Set<String> names = new LinkedHashSet<>();
    for (int i = 0; i < site.count(); i++) {
      String name = site.argument(i).name();
      if (name == null || !names.add(name)) {
        throw site.refuse(i, "Each member of a struct needs a name of its own: value AS name.");
      }
    }
    return List.copyOf(names);
  }

  private static Expression checkIndex(CallSite site) {
    Expression owner = site.expect(2, 2).value(0);
    SourcePosition position = site.argument(1).position();
    return switch (site.kind(0)) {
      case LIST -> site.call(site.item(0), owner, site.as(1, Type.INT64));
      case DICT ->
          new Expression.Call("DictLookup", List.of(owner, key(site)), owner.type().item(1));
      case STRUCT -> member(owner, site.constantText(1), position);
      case TUPLE -> member(owner, site.constant(1, Type.INT64).toString(), position);
      case JSON, YSON ->
          YsonFunctions.lookup(
              owner,
              Coercions.isWhole(site.typeOf(1))
                  ? Conversions.cast(site.value(1), Type.STRING)
                  : site.as(1, Type.STRING));
      case NULL,
          BOOL,
          UINT8,
          INT8,
          UINT16,
          INT16,
          UINT32,
          INT32,
          UINT64,
          INT64,
          FLOAT,
          DOUBLE,
          STRING,
          UTF8,
          UUID,
          DATE,
          DATETIME,
          TIMESTAMP,
          INTERVAL,
          DATE32,
          DATETIME64,
          TIMESTAMP64,
          INTERVAL64,
          TZDATE,
          TZDATETIME,
          TZTIMESTAMP,
          DECIMAL ->
          throw site.refuse(0, "A value of type " + owner.type() + " has no items to index.");
    };
  }

  private static @Nullable Object item(Values args) {
    long index = args.integer(1);
    return index >= 0 && index < args.list(0).length ? args.list(0)[(int) index] : null;
  }

  private static Expression dict(CallSite site, Expression pairs) {
    Type pair = pairs.type().item(0);
    if (pair.kind() == Kind.NULL) {
      pair = Type.tuple(List.of(Type.NULL, Type.NULL));
    }
    if (pair.kind() != Kind.TUPLE || pair.items().size() != 2) {
      throw site.refuse("A Dict is made of pairs, as in {\"a\": 1} or AsDict(AsTuple(\"a\", 1)).");
    }
    return new Expression.Call(
        "ToDict", List.of(pairs), Type.dict(site.ordered(pair.item(0)), pair.item(1)));
  }

  private static Object[] withUniqueKeys(Object[] pairs, ValueOrder order) {
    Set<@Nullable Object> seen = new TreeSet<>(order);
    return Arrays.stream(pairs)
        .filter(
            pair -> pair != null && ((Object[]) pair)[0] != null && seen.add(((Object[]) pair)[0]))
        .toArray();
  }

  private static Object[] side(Object[] pairs, int side) {
    return Arrays.stream(pairs).map(pair -> ((Object[]) pair)[side]).toArray();
  }

  private static Expression key(CallSite site) {
    Type key = site.container(0, Kind.DICT).type().item(0);
    return key.kind() == Kind.NULL
        ? site.value(1)
        : site.as(1, key.kind().isString() ? Type.STRING : key);
  }

  private static void view(Definition function, UnaryOperator<Type> result, Operands.Body body) {
    function
        .checks(
            site -> {
              Expression dict = site.expect(1, 1).container(0, Kind.DICT);
              return site.call(result.apply(dict.type()), dict);
            })
        .binds(operands -> operands.strict(body));
  }

  @FunctionalInterface
  private interface Found {
    @Nullable Object result(Object @Nullable [] pair);
  }

  private static void lookup(Definition function, UnaryOperator<Type> result, Found found) {
    function
        .checks(
            site -> {
              Expression dict = site.expect(2, 2).container(0, Kind.DICT);
              return site.call(result.apply(dict.type()), dict, key(site));
            })
        .binds(
            operands -> {
              ValueOrder order = new ValueOrder(operands.type(0).item(0));
              return operands.strictIn(
                  0,
                  args -> {
                    if (!args.has(0) || !args.has(1)) {
                      return found.result(null);
                    }
                    for (Object pair : args.list(0)) {
                      if (order.compare(((Object[]) pair)[0], args.get(1)) == 0) {
                        return found.result((Object[]) pair);
                      }
                    }
                    return found.result(null);
                  });
            });
  }
}
