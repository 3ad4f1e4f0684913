package dev.streamq.yql.function.library;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Values;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Type;
import java.util.function.LongBinaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The functions on single bits and bytes of an integer. Bit 0 is the lowest. */
public final class BitFunctions {
  private BitFunctions() {}

  public static void define(Library library) {
    library
        .function("TestBit")
        .checks(
            site ->
                site.call(
                    Type.BOOL,
                    site.expect(2, 2)
                        .such(
                            0,
                            type -> type.kind().isInteger() || type.kind().isString(),
                            "an integer or a string"),
                    site.as(1, Type.INT64)))
        .binds(
            operands ->
                operands.strict(
                    args ->
                        operands.kind(0).isString()
                            ? testBit(args.bytes(0), args.integer(1))
                            : (Boolean) ((args.integer(0) & bit(args, operands.kind(0))) != 0)));
    library
        .function("BITCAST")
        .checks(BitFunctions::checkCast)
        .binds(operands -> operands.strict(args -> operands.result().kind().wrap(args.integer(0))));
    rotation(library.function("|<<"), 1);
    rotation(library.function(">>|"), -1);
    change(library.function("SetBit"), (bits, bit) -> bits | bit);
    change(library.function("ClearBit"), (bits, bit) -> bits & ~bit);
    change(library.function("FlipBit"), (bits, bit) -> bits ^ bit);
    library
        .function("Math::SwapBytes")
        .checks(
            site ->
                site.call(
                    site.expect(1, 1).typeOf(0),
                    site.such(0, type -> type.kind().isUnsigned(), "an unsigned integer")))
        .binds(
            operands ->
                operands.strict(
                    args ->
                        Long.reverseBytes(args.integer(0))
                            >>> (Long.SIZE - widthOf(operands.kind(0)))));
  }

  private static void change(Definition function, LongBinaryOperator change) {
    function
        .checks(site -> checkWithBitNumber(site, Kind::isInteger, "an integer"))
        .binds(
            operands ->
                operands.strict(
                    args ->
                        operands
                            .kind(0)
                            .wrap(
                                change.applyAsLong(args.integer(0), bit(args, operands.kind(0))))));
  }

  private static Expression checkWithBitNumber(CallSite site, Predicate<Kind> test, String wanted) {
    return site.call(
        site.expect(2, 2).typeOf(0),
        site.such(0, type -> test.test(type.kind()), wanted),
        site.as(1, Type.INT64));
  }

  private static @Nullable Boolean testBit(byte[] bytes, long bit) {
    return (bit < 0 || bit / Byte.SIZE >= bytes.length)
        ? null
        : ((bytes[(int) (bit / Byte.SIZE)] >> (bit % Byte.SIZE)) & 1) != 0;
  }

  /** The type is written like the name of an argument. */
  private static Expression checkCast(CallSite site) {
    site.requireCount(site.count(), 1, 1);
    Type to =
        Type.named(requireNonNullElse(site.argument(0).name(), ""))
            .filter(type -> type.kind().isInteger())
            .orElseThrow(
                () ->
                    site.refuse(
                        "Write BITCAST(value AS type), with an integer type such as Uint32."));
    return site.call(to, site.such(0, type -> type.kind().isInteger(), "an integer"));
  }

  private static void rotation(Definition operator, int direction) {
    operator
        .checks(site -> checkWithBitNumber(site, Kind::isUnsigned, "an unsigned integer"))
        .binds(
            operands ->
                operands.strict(
                    args -> {
                      int width = widthOf(operands.kind(0));
                      int by = Math.floorMod(direction * args.integer(1), width);
                      return operands
                          .kind(0)
                          .wrap((args.integer(0) << by) | (args.integer(0) >>> (width - by)));
                    }));
  }

  /** No bit, for a number beyond the kind's width. */
  private static long bit(Values args, Kind kind) {
    return args.integer(1) >= 0 && args.integer(1) < widthOf(kind) ? 1L << args.integer(1) : 0;
  }

  static int widthOf(Kind integer) {
    return switch (integer) {
      case INT8, UINT8 -> Byte.SIZE;
      case INT16, UINT16 -> Short.SIZE;
      case INT32, UINT32 -> Integer.SIZE;
      default -> Long.SIZE;
    };
  }
}
