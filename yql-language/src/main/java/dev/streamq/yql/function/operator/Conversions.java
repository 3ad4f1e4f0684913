package dev.streamq.yql.function.operator;

import static java.util.Objects.requireNonNull;

import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Coercions;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Operands;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Decimals;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Numbers;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.ZonedTimes;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** CAST, and the literals that are written as calls, such as {@code Timestamp("...")}. */
public final class Conversions {
  /** Gives null for a value that the new type does not have. */
  @FunctionalInterface
  private interface Conversion {
    @Nullable Object apply(Object value);
  }

  private static final String EXACT = "ExactCast";

  private Conversions() {}

  public static void define(Library library) {
    library
        .function("CAST")
        .checks(Conversions::check)
        .binds(operands -> bind(operands, NumberCasts.ROUNDING));
    library.function(EXACT).binds(operands -> bind(operands, NumberCasts.EXACT));
    library.function(Kind.DECIMAL.title()).expands(site -> decimal(site.expect(3, 3)));
    library.function("Widen").binds(Conversions::widen);
    for (Kind kind : Kind.values()) {
      if (kind.isPlain()) {
        library.function(kind.title()).expands(site -> literal(site.expect(1, 1), kind));
      }
    }

    library
        .function("Nothing", "InstanceOf")
        .expands(
            site -> new Expression.Constant(site.expect(1, 1).argument(0).type().erased(), null));
  }

  /** The declared type travels as a NULL of that type. */
  public static Expression cast(Expression value, Type declared) {
    return new Expression.Call(
        "CAST", List.of(value, new Expression.Constant(declared, null)), declared.erased());
  }

  /** As a CAST, but NULL where that would change a number. */
  public static Expression exact(Expression value, Type to) {
    return value.type().equals(to)
        ? value
        : new Expression.Call(EXACT, cast(value, Coercions.optionalThroughout(to)).children(), to);
  }

  public static @Nullable Object convert(@Nullable Object value, Type from, Type to) {
    return value == null
        ? null
        : requireNonNull(between(from, to, NumberCasts.ROUNDING)).apply(value);
  }

  private static Evaluator bind(Operands operands, NumberCasts numbers) {
    Conversion conversion = requireNonNull(between(operands.type(0), operands.type(1), numbers));
    Evaluator value = operands.get(0);
    return row -> apply(conversion, value.eval(row));
  }

  private static Evaluator widen(Operands operands) {
    Conversion conversion =
        requireNonNull(between(operands.type(0), operands.type(1), NumberCasts.WIDENING));
    String problem =
        operands.type(0).contains(Kind.DECIMAL) || operands.result().contains(Kind.DECIMAL)
            ? "A value of type "
                + operands.type(0)
                + " would lose digits as "
                + operands.result()
                + ", the type that it needs here. CAST it, or the value that it is combined with"
            : "A Uint64 is too large for Int64, the type that it gets when combined with a signed value. CAST the signed value to Uint64";
    return operands.onFirst(
        args -> {
          Object converted = conversion.apply(args.get(0));
          if (countNonNull(converted) != countNonNull(args.get(0))) {
            throw new BadValueException(problem);
          }
          return converted;
        });
  }

  private static long countNonNull(@Nullable Object value) {
    if (value instanceof Object[] items) {
      return Arrays.stream(items).mapToLong(Conversions::countNonNull).sum();
    }
    return value == null ? 0 : 1;
  }

  private static Expression check(CallSite site) {
    Type from = site.expect(2, 2).typeOf(0);
    Type to = site.argument(1).type();
    if (between(from, to, NumberCasts.ROUNDING) == null) {
      String remedy = "";
      if (from.kind().isDocument()) {
        remedy = " Use JSON_VALUE or Yson::ConvertTo.";
      } else if (to.kind().isText()) {
        remedy = " Use Yson::SerializeJson(Yson::From(value)).";
      }
      throw site.refuse("Cannot CAST " + from + " to " + to + "." + remedy);
    }
    Expression value =
        to.kind() == Kind.DECIMAL ? DecimalLiterals.of(site.value(0)) : site.value(0);
    return from.equals(to) && !from.kind().isContainer() ? value : cast(value, to);
  }

  /** As in YQL, the text is rounded to the type. */
  private static Expression decimal(CallSite site) {
    String text = site.constantText(0);
    Type type =
        site.checked(
            1,
            () ->
                Decimals.type(
                    (Long) site.constant(1, Type.INT64), (Long) site.constant(2, Type.INT64)));
    BigDecimal value = Decimals.rounded(Decimals.parse(text), type, Decimals.ROUNDING);
    if (value == null) {
      throw site.refuse(0, Texts.quote(text) + " is no valid " + type + ".");
    }
    return Expression.Constant.of(type, value);
  }

  private static Expression literal(CallSite site, Kind kind) {
    byte[] text = (byte[]) site.constant(0, Type.STRING);
    Object value = Scalars.parse(text, kind);
    if (value == null) {
      String example = "";
      if (kind.isInterval()) {
        example = " Write it in ISO 8601, such as \"PT90S\".";
      } else if (kind.isTime()) {
        String start = Times.formatInstant(Times.DAY, kind);
        example =
            " Write it in ISO 8601, from "
                + (kind.isWide() ? "the year 0 to 9999" : "1970 to 2105")
                + ", such as \""
                + (kind.isZoned() ? start.replace("Z", "") + ",Europe/Berlin" : start)
                + "\".";
      }
      throw site.refuse(
          0, Texts.quote(Texts.string(text)) + " is no valid " + kind.title() + "." + example);
    }
    return Expression.Constant.of(Type.of(kind), value);
  }

  private static @Nullable Object apply(Conversion conversion, @Nullable Object value) {
    return value == null ? null : conversion.apply(value);
  }

  private static @Nullable Conversion between(Type given, Type wanted, NumberCasts numbers) {
    Kind from = given.kind();
    Kind to = wanted.kind();
    if (from.isContainer() || to.isContainer()) {
      return from == Kind.NULL ? value -> null : containers(given, wanted, numbers);
    }
    if ((from == to && to != Kind.DECIMAL)
        || from == Kind.NULL
        || (from.isText() && to == Kind.STRING)) {
      return value -> value;
    }
    if (from.isString() || (from.isText() && to.isText())) {
      return parser(wanted);
    }
    return to.isString() ? value -> Scalars.format(value, from) : scalars(given, wanted, numbers);
  }

  private static Conversion parser(Type to) {
    return to.kind() == Kind.DECIMAL
        ? text -> Decimals.rounded(Decimals.parse(Texts.raw((byte[]) text)), to, Decimals.ROUNDING)
        : text -> Scalars.parse((byte[]) text, to.kind());
  }

  private static @Nullable Conversion scalars(Type given, Type wanted, NumberCasts numbers) {
    Kind from = given.kind();
    Kind to = wanted.kind();
    if (from == Kind.BOOL && to.isNumber()) {
      return value -> numbers.apply((Boolean) value ? 1L : 0L, Kind.INT64, wanted);
    }
    if (from.isNumber() && to == Kind.BOOL) {
      return value -> Scalars.real(value, from) != 0;
    }
    return from.isNumber() && to.isNumber()
        ? value -> numbers.apply(value, from, wanted)
        : times(given, wanted);
  }

  private static @Nullable Conversion times(Type given, Type wanted) {
    Kind from = given.kind();
    Kind to = wanted.kind();
    if (Coercions.isWhole(given) && (to.isInstant() || to.isInterval())) {
      return value ->
          Numbers.exact(value, from, Type.INT64) instanceof Long count
              ? Times.scaled(count, to.unit(), to)
              : null;
    }
    if ((from.isInstant() || from.isInterval()) && to.isNumber()) {
      return value -> NumberCasts.ROUNDING.apply((Long) value / from.unit(), Kind.INT64, wanted);
    }
    if (from.isInterval() && to.isInterval()) {
      return value -> Times.checked((Long) value, to);
    }
    return from.isTime() && to.isTime() ? value -> ZonedTimes.convert(value, to) : null;
  }

  private static @Nullable Conversion containers(Type given, Type wanted, NumberCasts numbers) {
    if (given.kind() != wanted.kind()) {
      return null;
    }
    return switch (wanted.kind()) {
      case LIST -> items(given.item(0), wanted.item(0), numbers);
      case DICT -> items(Type.tuple(given.items()), Type.tuple(wanted.items()), numbers);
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
          JSON,
          YSON,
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
          DECIMAL,
          STRUCT,
          TUPLE ->
          members(given, wanted, numbers);
    };
  }

  /** An item that does not convert is NULL if it may be, and else is left out. */
  private static @Nullable Conversion items(Type given, Type wanted, NumberCasts numbers) {
    Conversion item = between(given, wanted, numbers);
    return item == null
        ? null
        : list ->
            Arrays.stream((Object[]) list)
                .map(value -> apply(item, value))
                .filter(value -> value != null || wanted.optional())
                .toArray();
  }

  private static @Nullable Conversion members(Type given, Type wanted, NumberCasts numbers) {
    int count = wanted.items().size();
    int[] sources = new int[count];
    Conversion[] conversions = new Conversion[count];
    for (int i = 0; i < count; i++) {
      sources[i] = wanted.kind() == Kind.STRUCT ? given.names().indexOf(wanted.names().get(i)) : i;
      if (sources[i] >= 0 && sources[i] < given.items().size()) {
        conversions[i] = between(given.item(sources[i]), wanted.item(i), numbers);
        if (conversions[i] == null) {
          return null;
        }
      } else if (!wanted.item(i).optional()) {
        return null;
      }
    }
    return value -> {
      @Nullable Object[] members = new Object[count];
      for (int i = 0; i < count; i++) {
        members[i] =
            conversions[i] == null ? null : apply(conversions[i], ((Object[]) value)[sources[i]]);
        if (members[i] == null && !wanted.item(i).optional()) {
          return null;
        }
      }
      return members;
    };
  }
}
