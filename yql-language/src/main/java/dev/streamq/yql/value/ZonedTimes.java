package dev.streamq.yql.value;

import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Values of the kinds with a time zone. Each is a {@code byte[]}: the instant's microseconds,
 * highest byte first, and then the zone's name. So they sort by time.
 */
public final class ZonedTimes {
  /** YQL's name for the zone of a time that has none. */
  private static final ZoneId GMT = ZoneId.of("GMT");

  private ZonedTimes() {}

  /** Null if there is no such zone. */
  public static @Nullable ZoneId zone(String name) {
    try {
      return ZoneId.of(name);
    } catch (DateTimeException e) {
      return null;
    }
  }

  /** Rounded down to the kind's unit, in the zone. Null outside the kind's range. */
  public static byte @Nullable [] of(long micros, ZoneId zone, Kind kind) {
    long local = local(micros, zone);
    long rounded =
        kind == Kind.TZDATE
            ? instant(local - Math.floorMod(local, Times.DAY), zone)
            : micros - Math.floorMod(micros, kind.unit());
    if (Times.checked(rounded, Kind.TIMESTAMP) == null) {
      return null;
    }
    byte[] name = Texts.bytes(zone.getId());
    return ByteBuffer.allocate(Long.BYTES + name.length).putLong(rounded).put(name).array();
  }

  /** The instant of a value of any time kind. */
  public static long micros(Object time) {
    return time instanceof byte[] zoned ? ByteBuffer.wrap(zoned).getLong() : (Long) time;
  }

  /** The zone of a value of any time kind. */
  public static ZoneId zoneOf(Object time) {
    return time instanceof byte[] zoned
        ? ZoneId.of(Texts.string(Arrays.copyOfRange(zoned, Long.BYTES, zoned.length)))
        : GMT;
  }

  /** What the clock shows for a value of any time kind, counted as if it were UTC. */
  public static long local(Object time) {
    return time instanceof Long micros ? micros : local(micros(time), zoneOf(time));
  }

  public static long local(long micros, ZoneId zone) {
    Instant second = Instant.ofEpochSecond(Math.floorDiv(micros, Times.SECOND));
    return micros + zone.getRules().getOffset(second).getTotalSeconds() * Times.SECOND;
  }

  /**
   * The first instant at which the clock shows that time. A time that the clock skips moves on by
   * the length of the gap.
   */
  public static long instant(long local, ZoneId zone) {
    return Times.split(local).atZone(zone).toEpochSecond() * Times.SECOND
        + Math.floorMod(local, Times.SECOND);
  }

  /**
   * A value of the kind whose clock shows {@code local}. It keeps the zone of {@code original}, and
   * its offset where the clock shows that time twice.
   */
  public static @Nullable Object showing(long local, Object original, Kind kind) {
    if (!kind.isZoned()) {
      return Times.checked(local, kind);
    }
    ZoneId zone = zoneOf(original);
    long sameOffset = local - (local(original) - micros(original));
    return of(local(sameOffset, zone) == local ? sameOffset : instant(local, zone), zone, kind);
  }

  /** Converts between any two time kinds. A date is the one that the zone's calendar shows. */
  public static @Nullable Object convert(Object time, Kind to) {
    if (to.isZoned()) {
      return of(micros(time), zoneOf(time), to);
    }
    return Times.checked(to.unit() == Times.DAY ? local(time) : micros(time), to);
  }

  /** Reads {@code 2031-02-03T04:05:06,Europe/Berlin}, which is a time on that zone's clock. */
  static byte @Nullable [] parse(String text, Kind kind) {
    int comma = text.lastIndexOf(',');
    ZoneId zone = comma < 0 ? null : zone(text.substring(comma + 1));
    if (zone == null) {
      return null;
    }
    String time = text.substring(0, comma);
    Long read =
        Times.parseInstant(
            time, kind == Kind.TZDATE && time.indexOf(':') < 0 ? Kind.DATE32 : Kind.TIMESTAMP64);
    if (read == null) {
      return null;
    }
    return of(
        time.matches("(?i).{16,}(?:Z|UTC|[+-][0-9:]+)") ? read : instant(read, zone), zone, kind);
  }

  /** The second time that a clock shows the same hour, the offset is written too. */
  static String format(Object time, Kind kind) {
    ZoneId zone = zoneOf(time);
    long local = local(time);
    String offset =
        instant(local, zone) == micros(time)
            ? ""
            : ZoneOffset.ofTotalSeconds((int) ((local - micros(time)) / Times.SECOND)).getId();
    return Times.formatInstant(local, kind).replace("Z", offset) + "," + zone.getId();
  }
}
