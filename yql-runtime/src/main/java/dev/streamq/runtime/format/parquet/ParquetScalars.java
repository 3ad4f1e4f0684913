package dev.streamq.runtime.format.parquet;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.runtime.format.ValueFit;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Fields;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Numbers;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.TimeSpelling;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.UUID;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/** Reads the values of a primitive Parquet field as a declared type. */
record ParquetScalars(SchemaElement element, Type type, TimeSpelling times) {
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;

  Object read(Group group, int field, int index) {
    Object value =
        switch (element.getType()) {
          case BOOLEAN -> wanted() == Kind.BOOL ? group.getBoolean(field, index) : null;
          case INT32 ->
              integer(
                  isUnsigned()
                      ? Integer.toUnsignedLong(group.getInteger(field, index))
                      : group.getInteger(field, index));
          case INT64 -> integer(group.getLong(field, index));
          case INT96 ->
              int96Timestamp(
                  group.getInt96(field, index).toByteBuffer().order(ByteOrder.LITTLE_ENDIAN));
          case FLOAT -> number((double) group.getFloat(field, index), Kind.FLOAT);
          case DOUBLE -> number(group.getDouble(field, index), Kind.DOUBLE);
          case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> bytes(group.getBinary(field, index).getBytes());
        };
    if (value == null) {
      throw new BadValueException(
          "Its column `"
              + element.getName()
              + "` has a value that is no "
              + type.withOptional(false)
              + ". Declare the type that it has");
    }
    return value;
  }

  /** The type that reads all of the field's values. */
  Type ownType() {
    if (isDecimal()) {
      return ValueFit.decimalType(element.getPrecision(), element.getScale());
    }
    if (annotation().equals("DATE")) {
      return Type.DATE32;
    }
    if (logical().isSetTIMESTAMP() || annotation().startsWith("TIMESTAMP")) {
      return Type.TIMESTAMP64;
    }
    return switch (element.getType()) {
      case BOOLEAN -> Type.BOOL;
      case INT32, INT64 -> isUnsigned() ? Type.UINT64 : Type.INT64;
      case INT96 -> Type.TIMESTAMP64;
      case FLOAT -> Type.of(Kind.FLOAT);
      case DOUBLE -> Type.DOUBLE;
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> Type.STRING;
    };
  }

  private Kind wanted() {
    return type.kind();
  }

  /** Writers still set the older annotation wherever one exists for the type. */
  private String annotation() {
    return String.valueOf(element.getConverted_type());
  }

  private org.apache.parquet.format.LogicalType logical() {
    return requireNonNullElse(
        element.getLogicalType(), new org.apache.parquet.format.LogicalType());
  }

  private boolean isUnsigned() {
    return annotation().startsWith("UINT")
        || (logical().isSetINTEGER() && !logical().getINTEGER().isIsSigned());
  }

  private @Nullable Object integer(long bits) {
    if (isDecimal()) {
      return decimal(BigInteger.valueOf(bits));
    }
    if (annotation().equals("DATE")) {
      return instant(bits, Times.DAY);
    }
    if (logical().isSetTIMESTAMP() && logical().getTIMESTAMP().getUnit().isSetNANOS()) {
      return instant(Math.floorDiv(bits, 1000), 1);
    }
    if (logical().isSetTIMESTAMP() || annotation().startsWith("TIMESTAMP")) {
      boolean millis =
          logical().isSetTIMESTAMP()
              ? logical().getTIMESTAMP().getUnit().isSetMILLIS()
              : annotation().endsWith("MILLIS");
      return instant(bits, millis ? Times.MILLISECOND : 1);
    }
    if (wanted().isInstant()) {
      return times.count(bits, wanted());
    }
    return number(bits, isUnsigned() ? Kind.UINT64 : Kind.INT64);
  }

  private @Nullable Object int96Timestamp(ByteBuffer bytes) {
    long micros = bytes.getLong() / 1000;
    Long day = Times.scaled(bytes.getInt() - JULIAN_DAY_OF_1970, Times.DAY, Kind.TIMESTAMP64);
    return day == null ? null : instant(day + micros, 1);
  }

  private @Nullable Object instant(long count, long unit) {
    Long time = Times.scaled(count, unit, Kind.TIMESTAMP64);
    if (time != null && wanted().isString()) {
      return Scalars.format(time, unit == Times.DAY ? Kind.DATE : Kind.TIMESTAMP);
    }
    return time != null && wanted().isInstant() ? Times.checked(time, wanted()) : null;
  }

  /** Only a column that is declared as floating is rounded. */
  private @Nullable Object number(Object value, Kind kind) {
    if (wanted().isFloating()) {
      return Scalars.narrow(Scalars.real(value, kind), wanted());
    }
    return wanted().isNumber() ? Numbers.exact(value, kind, type) : null;
  }

  private boolean isDecimal() {
    return annotation().equals("DECIMAL") || logical().isSetDECIMAL();
  }

  private @Nullable Object decimal(BigInteger unscaled) {
    int scale = logical().isSetDECIMAL() ? logical().getDECIMAL().getScale() : element.getScale();
    return number(new BigDecimal(unscaled, scale), Kind.DECIMAL);
  }

  private @Nullable Object bytes(byte[] bytes) {
    if (isDecimal()) {
      return decimal(new BigInteger(bytes));
    }
    byte[] text = bytes;
    if (logical().isSetUUID()) {
      ByteBuffer halves = ByteBuffer.wrap(bytes);
      text = Texts.bytes(new UUID(halves.getLong(), halves.getLong()).toString());
    }
    return wanted().isText()
        ? Scalars.parse(text, wanted())
        : Fields.parse(Texts.raw(text), type, times);
  }
}
