package dev.streamq.yql.function.library;

import static java.util.Objects.requireNonNull;

import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Values;
import dev.streamq.yql.function.operator.Containers;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The functions that make one Struct of others. Members' names are constants, so each call becomes
 * a plain AsStruct.
 */
public final class StructFunctions {
  /** Whether a member stays, by which of two Structs have it. */
  private interface Rule {
    boolean keeps(boolean inLeft, boolean inRight);
  }

  private StructFunctions() {}

  public static void define(Library library) {
    library
        .function("TryMember")
        .expands(
            site -> {
              int index = site.expect(3, 3).typeOf(0).names().indexOf(site.constantText(1));
              return index < 0 ? site.value(2) : Containers.member(site.value(0), index);
            });
    library
        .function("AddMember")
        .expands(
            site ->
                struct(
                    added(
                        site.expect(3, 3),
                        1,
                        membersOf(site, 0),
                        site.constantText(1),
                        site.value(2))));
    library.function("ExpandStruct").expands(StructFunctions::expand);
    library
        .function("ChooseMembers")
        .expands(
            site -> {
              Map<String, Expression> members = membersOf(site.expect(2, 2), 0);
              members.keySet().retainAll(known(site, members, names(site, 1)));
              return struct(members);
            });
    for (boolean forced : List.of(false, true)) {
      String prefix = forced ? "Force" : "";
      library
          .function(prefix + "RemoveMember")
          .expands(site -> without(site.expect(2, 2), List.of(site.constantText(1)), forced));
      library
          .function(prefix + "RemoveMembers")
          .expands(site -> without(site.expect(2, 2), names(site, 1), forced));
      library
          .function(prefix + "RenameMembers")
          .expands(site -> renamed(site.expect(2, 2), forced));
      library
          .function(prefix + "SpreadMembers")
          .checks(StructFunctions::checkSpread)
          .binds(
              operands -> operands.strict(args -> spread(args, operands.result().names(), forced)));
    }

    defineListings(library);
    defineCombinations(library);
  }

  private static void defineListings(Library library) {
    library
        .function("StructMembers")
        .expands(
            site ->
                new Expression.Call(
                    "AsList",
                    membersOf(site.expect(1, 1), 0).keySet().stream()
                        .sorted()
                        .map(StructFunctions::text)
                        .toList(),
                    Type.list(Type.STRING)));
    library
        .function("GatherMembers")
        .expands(
            site ->
                Containers.list(
                    site,
                    new TreeMap<>(membersOf(site.expect(1, 1), 0))
                        .entrySet().stream()
                            .map(
                                member ->
                                    Containers.tuple(
                                        List.of(text(member.getKey()), member.getValue())))
                            .toList()));
  }

  private static void defineCombinations(Library library) {
    library.function("CombineMembers").expands(site -> joined(site, false));
    library.function("FlattenMembers").expands(site -> joined(site, true));
    library
        .function("StructUnion")
        .expands(site -> combined(site.expect(2, 3), (left, right) -> true));
    library
        .function("StructIntersection")
        .expands(site -> combined(site.expect(2, 3), (left, right) -> left && right));
    library
        .function("StructDifference")
        .expands(site -> combined(site.expect(2, 2), (left, right) -> !right));
    library
        .function("StructSymmetricDifference")
        .expands(site -> combined(site.expect(2, 2), (left, right) -> left != right));
  }

  private static Map<String, Expression> membersOf(CallSite site, int index) {
    return membersOf(site.such(index, type -> type.kind() == Kind.STRUCT, "a Struct"));
  }

  private static Map<String, Expression> membersOf(Expression owner) {
    Map<String, Expression> members = new LinkedHashMap<>();
    owner
        .type()
        .names()
        .forEach(name -> members.put(name, Containers.member(owner, members.size())));
    return members;
  }

  private static Expression struct(Map<String, Expression> members) {
    return Containers.struct(List.copyOf(members.keySet()), List.copyOf(members.values()));
  }

  private static Expression text(String name) {
    return Expression.Constant.of(Type.STRING, Texts.bytes(name));
  }

  private static List<String> names(CallSite site, int index) {
    return texts(site, index, site.constant(index, Type.list(Type.STRING)));
  }

  private static List<String> texts(CallSite site, int index, @Nullable Object items) {
    if (!(items instanceof Object[] all) || Arrays.asList(all).contains(null)) {
      throw site.refuse(index, "A member's name cannot be NULL.");
    }
    return Arrays.stream(all).map(name -> Texts.string((byte[]) name)).toList();
  }

  private static List<String> known(
      CallSite site, Map<String, Expression> members, List<String> names) {
    for (String name : names) {
      if (!members.containsKey(name)) {
        throw site.refuse(1, "The struct has no member " + Quoting.name(name) + ".");
      }
    }
    return names;
  }

  private static Map<String, Expression> added(
      CallSite site, int index, Map<String, Expression> members, String name, Expression value) {
    if (members.putIfAbsent(name, value) != null) {
      throw site.refuse(index, "The struct already has a member " + Quoting.name(name) + ".");
    }
    return members;
  }

  private static Expression expand(CallSite site) {
    site.requireCount(site.count(), 1, Definition.MANY);
    Map<String, Expression> members = membersOf(site, 0);
    for (int i = 1; i < site.count(); i++) {
      String name = site.argument(i).name();
      if (name == null || members.putIfAbsent(name, site.value(i)) != null) {
        throw site.refuse(i, "Each new member needs a name of its own: value AS name.");
      }
    }
    return struct(members);
  }

  private static Expression without(CallSite site, List<String> names, boolean forced) {
    Map<String, Expression> members = membersOf(site, 0);
    (forced ? names : known(site, members, names)).forEach(members::remove);
    return struct(members);
  }

  private static Expression renamed(CallSite site, boolean forced) {
    Map<String, Expression> before = membersOf(site, 0);
    List<List<String>> pairs =
        Arrays.stream(
                (Object[])
                    site.constant(1, Type.list(Type.tuple(List.of(Type.STRING, Type.STRING)))))
            .map(pair -> texts(site, 1, pair))
            .filter(pair -> !forced || before.containsKey(pair.get(0)))
            .toList();
    Map<String, Expression> members = new LinkedHashMap<>(before);
    known(site, before, pairs.stream().map(pair -> pair.get(0)).toList()).forEach(members::remove);
    pairs.forEach(
        pair -> added(site, 1, members, pair.get(1), requireNonNull(before.get(pair.get(0)))));
    return struct(members);
  }

  /** If {@code prefixed}, each argument is a pair of a prefix and a Struct. */
  private static Expression joined(CallSite site, boolean prefixed) {
    Map<String, Expression> members = new LinkedHashMap<>();
    for (int i = 0; i < site.expect(1, Definition.MANY).count(); i++) {
      int index = i;
      String prefix = prefixed ? prefixOf(site, i) : "";
      (prefixed ? membersOf(site.value(i).children().get(1)) : membersOf(site, i))
          .forEach((name, value) -> added(site, index, members, prefix + name, value));
    }
    return struct(members);
  }

  private static String prefixOf(CallSite site, int index) {
    if (site.value(index) instanceof Expression.Call pair
        && pair.function().equals("AsTuple")
        && pair.arguments().size() == 2
        && pair.arguments().get(1).type().kind() == Kind.STRUCT
        && pair.arguments().get(0) instanceof Expression.Constant constant
        && constant.value() instanceof byte[] prefix) {
      return Texts.string(prefix);
    }
    throw site.refuse(
        index, "FlattenMembers needs pairs of a prefix and a Struct, as in (\"user_\", user).");
  }

  private static Expression combined(CallSite site, Rule rule) {
    Map<String, Expression> left = membersOf(site, 0);
    Map<String, Expression> right = membersOf(site, 1);
    Map<String, Expression> members = new LinkedHashMap<>(left);
    right.forEach(members::putIfAbsent);
    members.keySet().removeIf(name -> !rule.keeps(left.containsKey(name), right.containsKey(name)));
    if (site.count() == 3) {
      members.replaceAll(
          (name, present) -> {
            Expression absent = new Expression.Constant(present.type(), null);
            return site.argument(2)
                .call(
                    List.of(
                        text(name),
                        left.getOrDefault(name, absent),
                        right.getOrDefault(name, absent)));
          });
    }
    return struct(members);
  }

  private static Expression checkSpread(CallSite site) {
    Type pair = site.expect(2, 2).item(0);
    if (pair.kind() != Kind.TUPLE || pair.items().size() != 2 || !pair.item(0).kind().isString()) {
      throw site.refuse(0, site.function() + " needs a List of pairs of a name and a value.");
    }
    List<String> names = names(site, 1).stream().distinct().toList();
    return site.call(
        Type.struct(names, Collections.nCopies(names.size(), pair.item(1))), site.list(0));
  }

  private static @Nullable Object[] spread(Values args, List<String> names, boolean forced) {
    @Nullable Object[] members = new Object[names.size()];
    for (Object item : args.list(0)) {
      if (item instanceof Object[] pair && pair[0] instanceof byte[] name) {
        int index = names.indexOf(Texts.string(name));
        if (index >= 0) {
          members[index] = pair[1];
        } else if (!forced) {
          throw new BadValueException(
              "SpreadMembers has no member " + Texts.quote(Texts.string(name)));
        }
      }
    }
    return members;
  }
}
