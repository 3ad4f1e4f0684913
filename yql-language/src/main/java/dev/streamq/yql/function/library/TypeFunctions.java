package dev.streamq.yql.function.library;

import static java.util.stream.Collectors.joining;

import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Coercions;
import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.operator.Containers;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The functions that take a type, or go through the members of one. All are done at compile time.
 */
public final class TypeFunctions {
  private TypeFunctions() {}

  public static void define(Library library) {
    library.function("FormatType").expands(site -> constant(text(onlyType(site))));
    library.function("TypeKind").expands(site -> constant(kindOf(onlyType(site))));
    library.function("DataTypeComponents").expands(TypeFunctions::components);
    library
        .function("EnsureType")
        .expands(
            site ->
                ensured(
                    site, site.expect(2, 3).typeOf(0).equals(site.argument(1).type().erased())));
    library
        .function("EnsureConvertibleTo")
        .expands(
            site ->
                ensured(
                    site,
                    Coercions.implicit(site.expect(2, 3).value(0), site.argument(1).type().erased())
                        .isPresent()));
    library
        .function("StaticMap")
        .expands(
            site ->
                like(
                    site.expect(2, 2).typeOf(0),
                    members(site, 0).stream()
                        .map(member -> site.argument(1).call(List.of(member)))
                        .toList()));
    library.function("StaticZip").expands(TypeFunctions::zip);
    library
        .function("StaticFold")
        .expands(site -> fold(site.expect(3, 3), site.value(1), members(site, 0)));
    library
        .function("StaticFold1")
        .expands(
            site -> {
              List<Expression> members = members(site.expect(3, 3), 0);
              return members.isEmpty()
                  ? new Expression.Constant(Type.NULL, null)
                  : fold(
                      site,
                      site.argument(1).call(members.subList(0, 1)),
                      members.subList(1, members.size()));
            });
  }

  private static Type onlyType(CallSite site) {
    return site.expect(1, 1).argument(0).type();
  }

  private static Expression constant(String text) {
    return Expression.Constant.of(Type.STRING, Texts.bytes(text));
  }

  private static String kindOf(Type type) {
    if (type.optional()) {
      return "Optional";
    }
    return type.kind().isContainer() || type.kind() == Kind.NULL ? type.kind().title() : "Data";
  }

  private static Expression components(CallSite site) {
    Type type = onlyType(site);
    if (!kindOf(type).equals("Data")) {
      throw site.refuse(0, "DataTypeComponents needs a type such as Int32, not " + type + ".");
    }
    Stream<String> parts =
        type.kind() == Kind.DECIMAL
            ? Stream.of("Decimal", String.valueOf(type.precision()), String.valueOf(type.scale()))
            : Stream.of(type.toString());
    return Containers.list(site, parts.map(TypeFunctions::constant).toList());
  }

  /** As YDB writes it, with the members of a Struct sorted. */
  private static String text(Type type) {
    Stream<String> parts =
        type.kind() == Kind.STRUCT
            ? type.names().stream()
                .sorted()
                .map(name -> "'" + name + "':" + text(type.item(type.names().indexOf(name))))
            : type.items().stream().map(TypeFunctions::text);
    return type.kind().isContainer()
        ? parts.collect(joining(",", type.kind().title() + "<", type.optional() ? ">?" : ">"))
        : type.toString().replace(" ", "");
  }

  private static Expression ensured(CallSite site, boolean holds) {
    if (!holds) {
      throw site.refuse(
          0,
          "The value has the type "
              + site.typeOf(0)
              + ", not "
              + site.argument(1).type()
              + "."
              + (site.count() == 3 ? " " + site.constantText(2) : ""));
    }
    return site.value(0);
  }

  private static List<Expression> members(CallSite site, int index) {
    Expression owner =
        site.such(
            index,
            type -> type.kind() == Kind.STRUCT || type.kind() == Kind.TUPLE,
            "a Struct or a Tuple");
    return IntStream.range(0, owner.type().items().size())
        .mapToObj(i -> Containers.member(owner, i))
        .toList();
  }

  private static Expression like(Type shape, List<Expression> members) {
    return shape.kind() == Kind.STRUCT
        ? Containers.struct(shape.names(), members)
        : Containers.tuple(members);
  }

  private static Expression zip(CallSite site) {
    Type shape = site.expect(1, Definition.MANY).typeOf(0);
    List<List<Expression>> all =
        IntStream.range(0, site.count()).mapToObj(i -> members(site, i)).toList();
    for (int i = 1; i < site.count(); i++) {
      Type other = site.typeOf(i);
      if (other.kind() != shape.kind()
          || other.items().size() != shape.items().size()
          || !other.names().containsAll(shape.names())) {
        throw site.refuse(
            i, "StaticZip needs Structs with the same names, or Tuples of one length.");
      }
    }
    List<Expression> tuples = new ArrayList<>();
    for (int member = 0; member < shape.items().size(); member++) {
      List<Expression> items = new ArrayList<>();
      for (int i = 0; i < site.count(); i++) {
        int place =
            shape.names().isEmpty()
                ? member
                : site.typeOf(i).names().indexOf(shape.names().get(member));
        items.add(all.get(i).get(place));
      }
      tuples.add(Containers.tuple(items));
    }
    return like(shape, tuples);
  }

  private static Expression fold(CallSite site, Expression start, List<Expression> members) {
    Expression state = start;
    for (Expression member : members) {
      state = site.argument(2).call(List.of(member, state));
    }
    return state;
  }
}
