package dev.streamq.yql.value;

import java.util.Locale;

/**
 * The kinds of type. A value of a number kind is a {@code Long}, {@code Double} or {@code
 * BigDecimal}; of a time kind, a {@code Long} of microseconds; of a text kind, a {@code byte[]}; of
 * a container, an {@code Object[]} that is never changed. A Dict holds pairs. Any value may be
 * null.
 *
 * <p>The integers and floating kinds stand in the order in which arithmetic widens them. Plans
 * store the names.
 */
public enum Kind {
  NULL,
  BOOL,
  UINT8(0, 0xFF),
  INT8(Byte.MIN_VALUE, Byte.MAX_VALUE),
  UINT16(0, 0xFFFF),
  INT16(Short.MIN_VALUE, Short.MAX_VALUE),
  UINT32(0, 0xFFFF_FFFFL),
  INT32(Integer.MIN_VALUE, Integer.MAX_VALUE),
  /** Held as its 64 bits, so the upper half looks negative. */
  UINT64(0, Long.MAX_VALUE),
  INT64(Long.MIN_VALUE, Long.MAX_VALUE),
  FLOAT,
  DOUBLE,
  STRING,
  UTF8,
  JSON,
  /** Held as JSON text with sorted keys. */
  YSON,
  /** Held as its text in lower case. */
  UUID,
  DATE,
  DATETIME,
  TIMESTAMP,
  INTERVAL,
  DATE32,
  DATETIME64,
  TIMESTAMP64,
  INTERVAL64,
  /** The kinds with a time zone are held as {@link ZonedTimes} says. */
  TZDATE,
  TZDATETIME,
  TZTIMESTAMP,
  /** Held with the scale of its type, so that equal values have equal bytes. */
  DECIMAL,
  LIST,
  DICT,
  STRUCT,
  TUPLE;

  private final long min;
  private final long max;

  Kind() {
    this(0, 0);
  }

  Kind(long min, long max) {
    this.min = min;
    this.max = max;
  }

  public boolean isInteger() {
    return max != 0;
  }

  public boolean isUnsigned() {
    return isInteger() && min == 0;
  }

  public boolean isFloating() {
    return this == FLOAT || this == DOUBLE;
  }

  public boolean isNumber() {
    return isInteger() || isFloating() || this == DECIMAL;
  }

  public boolean isString() {
    return this == STRING || this == UTF8;
  }

  public boolean isDocument() {
    return this == JSON || this == YSON;
  }

  public boolean isText() {
    return isString() || isDocument();
  }

  /** A date or time without a time zone. */
  public boolean isInstant() {
    return this == DATE
        || this == DATETIME
        || this == TIMESTAMP
        || (isWide() && this != INTERVAL64);
  }

  public boolean isInterval() {
    return this == INTERVAL || this == INTERVAL64;
  }

  /** Whether it is a time kind for the years 0 to 9999, rather than 1970 to 2105. */
  public boolean isWide() {
    return this == DATE32 || this == DATETIME64 || this == TIMESTAMP64 || this == INTERVAL64;
  }

  public boolean isZoned() {
    return this == TZDATE || this == TZDATETIME || this == TZTIMESTAMP;
  }

  /** A date or time, with or without a time zone. */
  public boolean isTime() {
    return isInstant() || isZoned();
  }

  /** Whether its name alone is a type that users can write. */
  public boolean isPlain() {
    return this != NULL && this != DECIMAL && !isContainer();
  }

  /** Whether its values are Longs. */
  public boolean isHeldAsLong() {
    return isInteger() || isInstant() || isInterval();
  }

  public boolean isContainer() {
    return compareTo(LIST) >= 0;
  }

  /**
   * Whether this integer kind has the value that {@code bits} stand for in the kind {@code from}.
   */
  public boolean holds(long bits, Kind from) {
    return (from == UINT64 && bits < 0) ? (this == UINT64) : (bits >= min && bits <= max);
  }

  /** The greatest value of this integer kind, up to that of a long. */
  public long max() {
    return max;
  }

  /** The value of this integer kind that has the same low bits. */
  public long wrap(long bits) {
    return switch (this) {
      case INT8 -> (byte) bits;
      case INT16 -> (short) bits;
      case INT32 -> (int) bits;
      case UINT8, UINT16, UINT32 -> bits & max;
      default -> bits;
    };
  }

  /** The microseconds in the least step of a time kind. */
  public long unit() {
    return switch (this) {
      case DATE, DATE32, TZDATE -> Times.DAY;
      case DATETIME, DATETIME64, TZDATETIME -> Times.SECOND;
      default -> 1;
    };
  }

  /** As YQL spells it. */
  public String title() {
    int word = isZoned() ? "TZ".length() : 0;
    return (isZoned() ? "Tz" : "")
        + name().charAt(word)
        + name().substring(word + 1).toLowerCase(Locale.ROOT);
  }
}
