package dev.streamq.yql.compiler;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.operator.Containers;
import dev.streamq.yql.parser.Script;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The functions that make a type, which can stand wherever a function takes one. Every type is
 * known at compile time, so the handle of a type is that type.
 */
final class TypeCalls {
  private static final Map<String, Function<CallSite, Type>> MAKERS =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  static {
    MAKERS.put("TypeOf", site -> site.expect(1, 1).typeOf(0));
    MAKERS.put("ParseType", site -> parsed(site.expect(1, 1), site.constantText(0)));
    MAKERS.put("DataType", TypeCalls::data);
    MAKERS.put("OptionalType", site -> type(site.expect(1, 1), 0).withOptional(true));
    MAKERS.put("ListType", site -> Type.list(type(site.expect(1, 1), 0)));
    MAKERS.put("DictType", site -> Type.dict(type(site.expect(2, 2), 0), type(site, 1)));
    MAKERS.put("TupleType", site -> Type.tuple(types(site.expect(0, Definition.MANY))));
    MAKERS.put("StructType", site -> Type.struct(Containers.memberNames(site), types(site)));
    MAKERS.put("OptionalItemType", site -> type(site.expect(1, 1), 0).withOptional(false));
    MAKERS.put("ListItemType", site -> part(site.expect(1, 1), Kind.LIST, 0));
    MAKERS.put("DictKeyType", site -> part(site.expect(1, 1), Kind.DICT, 0));
    MAKERS.put("DictPayloadType", site -> part(site.expect(1, 1), Kind.DICT, 1));
    MAKERS.put("TupleElementType", site -> part(site.expect(2, 2), Kind.TUPLE, index(site)));
    MAKERS.put(
        "StructMemberType",
        site ->
            part(
                site.expect(2, 2),
                Kind.STRUCT,
                type(site, 0).names().indexOf(site.constantText(1))));
    MAKERS.put("TypeHandle", site -> type(site.expect(1, 1), 0));
    MAKERS.put("EvaluateType", site -> type(site.expect(1, 1), 0));
    Stream.of("ParseType", "OptionalType", "ListType", "DictType")
        .forEach(name -> MAKERS.put(name + "Handle", MAKERS.get(name)));
    MAKERS.put(
        "NullTypeHandle",
        site -> {
          site.expect(0, 0);
          return Type.NULL;
        });
    MAKERS.put("DataTypeHandle", site -> data(items(site)));
    MAKERS.put("TupleTypeHandle", site -> Type.tuple(types(items(site))));
    MAKERS.put("StructTypeHandle", site -> struct(items(site)));
  }

  private TypeCalls() {}

  static Set<String> names() {
    return MAKERS.keySet();
  }

  static Type of(CallSite site) {
    return requireNonNull(MAKERS.get(site.function())).apply(site);
  }

  private static Type type(CallSite site, int index) {
    return site.argument(index).type();
  }

  private static List<Type> types(CallSite site) {
    return IntStream.range(0, site.count()).mapToObj(i -> type(site, i)).toList();
  }

  private static CallSite items(CallSite site) {
    return site.expect(1, 1)
        .argument(0)
        .asCall("AsList")
        .orElseThrow(
            () -> site.refuse(0, site.function() + " needs a list that is written out, as [a, b]."))
        .expect(0, Definition.MANY);
  }

  private static Type struct(CallSite members) {
    List<String> names = new ArrayList<>();
    List<Type> types = new ArrayList<>();
    for (int i = 0; i < members.count(); i++) {
      CallSite member = members.argument(i).asCall("AsStruct").orElse(null);
      List<String> parts = member == null ? List.of() : Containers.memberNames(member);
      if (member == null || !Set.copyOf(parts).equals(Set.of("Name", "Type"))) {
        throw members.refuse(i, "Write each member as <|Name: \"a\", Type: handle|>.");
      }
      String name = member.constantText(parts.indexOf("Name"));
      if (names.contains(name)) {
        throw members.refuse(i, "Two members are named " + Texts.quote(name) + ".");
      }
      names.add(name);
      types.add(type(member, parts.indexOf("Type")));
    }
    return Type.struct(names, types);
  }

  private static Type parsed(CallSite site, String text) {
    return Script.type(text)
        .orElseThrow(
            () ->
                site.refuse(
                    0, Texts.quote(text) + " is no type that is supported, such as List<Int32>."));
  }

  private static Type data(CallSite site) {
    String name = site.expect(1, 3).constantText(0);
    return parsed(
        site,
        site.count() == 1
            ? name
            : name + "(" + site.expect(3, 3).constantText(1) + "," + site.constantText(2) + ")");
  }

  private static long index(CallSite site) {
    return site.kind(1).isString()
        ? (Long) requireNonNullElse(Scalars.parse(site.constantText(1), Kind.INT64), -1L)
        : (Long) site.constant(1, Type.INT64);
  }

  private static Type part(CallSite site, Kind kind, long index) {
    Type whole = type(site, 0);
    if (whole.kind() != kind || index < 0 || index >= whole.items().size()) {
      throw site.refuse(
          0,
          site.function() + " needs a " + kind.title() + " that has this part, not " + whole + ".");
    }
    return whole.item((int) index);
  }
}
