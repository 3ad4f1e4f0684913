package dev.streamq.yql.function.library;

import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.operator.Conversions;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Numbers and times as their bytes, the lowest first. */
public final class ByteFunctions {
  private static final String OF_NUMBER = "NumberToBytes";
  private static final String TO_NUMBER = "NumberFromBytes";

  private ByteFunctions() {}

  public static void define(Library library) {
    library
        .function("ToBytes")
        .expands(
            site ->
                site.expect(1, 1).kind(0).isText() || site.kind(0) == Kind.NULL
                    ? Conversions.cast(site.value(0), Type.STRING)
                    : new Expression.Call(
                        OF_NUMBER,
                        List.of(
                            site.such(
                                0,
                                type -> sizeOf(type.kind()) > 0,
                                "a string, a number or a time")),
                        Type.STRING));
    library.function("FromBytes").expands(ByteFunctions::checkFromBytes);
    library
        .function(OF_NUMBER)
        .binds(operands -> operands.strict(args -> bytesOf(args.get(0), operands.kind(0))));
    library
        .function(TO_NUMBER)
        .binds(
            operands -> operands.strict(args -> valueOf(args.bytes(0), operands.result().kind())));
    library
        .function("ByteAt")
        .takes(Type.STRING, Type.INT64)
        .returns(
            Type.of(Kind.UINT8),
            args ->
                args.integer(1) < 0 || args.integer(1) >= args.bytes(0).length
                    ? null
                    : (Long) Byte.toUnsignedLong(args.bytes(0)[(int) args.integer(1)]));
  }

  private static Expression checkFromBytes(CallSite site) {
    Type to = site.expect(2, 2).argument(1).type().erased();
    if (!to.kind().isText() && sizeOf(to.kind()) == 0) {
      throw site.refuse(1, "FromBytes gives a string, a number or a time, not " + to + ".");
    }
    Expression bytes = site.as(0, Type.STRING);
    return to.kind().isText()
        ? Conversions.cast(bytes, to)
        : new Expression.Call(TO_NUMBER, List.of(bytes), to);
  }

  /** 0 for a kind that has no such form. */
  private static int sizeOf(Kind kind) {
    return switch (kind) {
      case BOOL -> 1;
      case DATE -> Short.BYTES;
      case FLOAT, DATETIME, DATE32 -> Integer.BYTES;
      case DOUBLE, TIMESTAMP, INTERVAL, DATETIME64, TIMESTAMP64, INTERVAL64 -> Long.BYTES;
      default -> kind.isInteger() ? BitFunctions.widthOf(kind) / Byte.SIZE : 0;
    };
  }

  private static byte[] bytesOf(Object value, Kind kind) {
    long bits =
        switch (kind) {
          case BOOL -> (Boolean) value ? 1 : 0;
          case FLOAT -> Float.floatToRawIntBits(((Double) value).floatValue());
          case DOUBLE -> Double.doubleToRawLongBits((Double) value);
          default -> (Long) value / kind.unit();
        };
    return Arrays.copyOf(
        ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(bits).array(),
        sizeOf(kind));
  }

  /** NULL if there are too few bytes. Further ones are ignored. */
  private static @Nullable Object valueOf(byte[] bytes, Kind kind) {
    if (bytes.length < sizeOf(kind)) {
      return null;
    }
    long bits =
        ByteBuffer.allocate(Long.BYTES)
            .order(ByteOrder.LITTLE_ENDIAN)
            .put(bytes, 0, sizeOf(kind))
            .getLong(0);
    return switch (kind) {
      case BOOL -> bits != 0;
      case FLOAT -> (double) Float.intBitsToFloat((int) bits);
      case DOUBLE -> Double.longBitsToDouble(bits);
      case DATE32 -> Times.scaled(Kind.INT32.wrap(bits), kind.unit(), kind);
      default -> kind.isInteger() ? (Long) kind.wrap(bits) : Times.scaled(bits, kind.unit(), kind);
    };
  }
}
