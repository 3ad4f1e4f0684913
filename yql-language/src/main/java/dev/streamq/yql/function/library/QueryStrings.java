package dev.streamq.yql.function.library;

import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Values;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.ValueOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The functions of {@code Url::} that take the part after a URL's ? apart, and put it together. */
public final class QueryStrings {
  private static final Type STRING = Type.STRING;
  private static final Type PAIRS = Type.list(Type.tuple(List.of(STRING, STRING)));
  private static final Pattern RESERVED = Pattern.compile("[^\\w.~ -]");

  private QueryStrings() {}

  public static void define(Library library) {
    parser(library.function("Url::QueryStringToList")).returns(PAIRS, QueryStrings::pairs);
    parser(library.function("Url::QueryStringToDict"))
        .returns(
            Type.dict(STRING, Type.list(STRING)),
            args -> SetFunctions.grouped(pairs(args), new ValueOrder(STRING)));
    library
        .function("Url::BuildQueryString")
        .checks(
            site -> {
              site.requireCount(site.count(), 1, 2);
              Type given = site.typeOf(0);
              Type dict =
                  Type.dict(
                      STRING,
                      given.kind() == Kind.DICT && given.item(1).kind() == Kind.LIST
                          ? Type.list(STRING)
                          : STRING);
              return site.call(
                  STRING,
                  site.as(0, given.kind() == Kind.DICT ? dict : PAIRS),
                  site.count() == 2 ? site.as(1, STRING) : new Expression.Constant(STRING, null));
            })
        .binds(operands -> operands.strictIn(1, QueryStrings::build));
  }

  private static Definition parser(Definition function) {
    return function
        .takes(STRING)
        .option("KeepBlankValues", Type.BOOL)
        .option("Strict", Type.BOOL)
        .option("MaxFields", Type.INT64)
        .option("Separator", STRING);
  }

  private static Object[] pairs(Values args) {
    List<String> fields =
        args.raw(0).isEmpty()
            ? List.of()
            : StringFunctions.pieces(
                args.raw(0), args.has(4) ? args.raw(4) : "&", true, Long.MAX_VALUE);
    if (args.has(3) && Values.listLength(fields.size()) > args.integer(3)) {
      throw new BadValueException("The query string has more than " + args.integer(3) + " fields");
    }
    boolean keepsBlanks = args.flag(1, false);
    List<Object> pairs = new ArrayList<>();
    for (String field : fields) {
      String[] sides = field.split("=", 2);
      if (sides.length < 2 && args.flag(2, true)) {
        throw new BadValueException(
            "The field "
                + Texts.quote(field)
                + " of a query string has no =. To pass over such fields, add FALSE AS Strict");
      }
      String value = sides.length < 2 ? "" : sides[1];
      if (!field.isEmpty() && (keepsBlanks || !value.isEmpty())) {
        pairs.add(
            new Object[] {
              Texts.fromRaw(UrlFunctions.decode(sides[0])),
              Texts.fromRaw(UrlFunctions.decode(value))
            });
      }
    }
    return pairs.toArray();
  }

  private static byte[] build(Values args) {
    StringJoiner text = new StringJoiner(args.has(1) ? args.raw(1) : "&");
    for (Object item : args.list(0)) {
      if (item instanceof Object[] pair) {
        for (Object value :
            pair[1] instanceof Object[] several ? several : new Object[] {pair[1]}) {
          Values.stringLength(text.add(escaped(pair[0]) + "=" + escaped(value)).length());
        }
      }
    }
    return Texts.fromRaw(text.toString());
  }

  private static String escaped(@Nullable Object text) {
    return text == null
        ? ""
        : UrlFunctions.encode(Texts.raw((byte[]) text), RESERVED).replace(' ', '+');
  }
}
