package dev.streamq.yql.compiler;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Expr;
import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.plan.Hops;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The HOP or HoppingWindow of a GROUP BY. */
final class Windows {
  private static final long MAX_HOPS = 100_000;

  private Windows() {}

  static boolean isWindow(Expr.Named term) {
    return term.value() instanceof Expr.Call call
        && (call.calls("HOP") || call.calls("HoppingWindow"));
  }

  /** A window that as yet has no keys or aggregates. */
  static Operation.Window of(Expr.Call call, Draft input, Scope scope, Compilation compilation) {
    boolean hop = call.calls("HOP");
    CallSite site =
        compilation
            .expressions()
            .site(
                hop ? "HOP" : "HoppingWindow",
                withEffect(call.arguments(), compilation),
                scope,
                call.position());
    site.expect(hop ? 4 : 3, hop ? 4 : 3);
    if (!site.typeOf(0).kind().isTime()) {
      throw site.refuse(
          0,
          "A window's time must be a Timestamp, not "
              + site.typeOf(0)
              + ". Use CAST(text AS Timestamp) or DateTime::FromMilliseconds(number).");
    }
    long step = millis(site, 1);
    if (step == 0) {
      throw site.refuse(1, "The hop must be longer than zero.");
    }
    long length = multipleOfHop(site, 2, step, "length");
    if (length == 0) {
      throw site.refuse(2, "The window's length must be longer than zero.");
    }
    EventTimes.Timing timing =
        compilation.times().carry(input, site.value(0), !hop, call.argument(0).position());
    List<Draft.Watermark> watermarks = timing.watermarks();
    String zone = step > Hops.LONGEST_IN_UTC ? zoneOf(input, call.position()) : null;
    if (zone == null && step > Hops.LONGEST_IN_UTC && site.kind(0).isZoned()) {
      throw site.refuse(
          0,
          "A window does not go by the zone of each row's time. For local days, add TIME_ZONE = \"Europe/Berlin\" or another zone to the read's WITH. For days in UTC, use RemoveTimezone.");
    }
    if (hop) {
      return new Operation.Window(
          List.of(),
          List.of(),
          step,
          length,
          multipleOfHop(site, 3, step, "delay"),
          1,
          zone,
          timing.own());
    }
    return new Operation.Window(
        List.of(),
        List.of(),
        step,
        length,
        watermarks.stream().mapToLong(Draft.Watermark::lag).max().orElse(0),
        watermarks.stream().mapToLong(Draft.Watermark::granularity).max().orElse(1),
        zone,
        timing.own());
  }

  /** YDB's limits only bound the memory for rows that are far ahead of the watermark. */
  private static List<Expr.Named> withEffect(List<Expr.Named> arguments, Compilation compilation) {
    List<Expr.Named> kept = new ArrayList<>();
    for (Expr.Named argument : arguments) {
      String name = requireNonNullElse(argument.name(), "");
      if (name.equals("TimeLimit") || name.equals("SizeLimit")) {
        compilation.noteNoEffect(name);
      } else {
        kept.add(argument);
      }
    }
    return kept;
  }

  /** The TIME_ZONE of the reads that feed the window. */
  private static @Nullable String zoneOf(Draft input, SourcePosition position) {
    List<Optional<String>> zones =
        input.reads().map(read -> Optional.ofNullable(read.zone)).distinct().toList();
    if (zones.size() > 1) {
      throw StreamQException.invalid(
          position,
          "The reads that feed this window differ in their TIME_ZONE. Give them all the same.");
    }
    return zones.isEmpty() ? null : zones.get(0).orElse(null);
  }

  private static long multipleOfHop(CallSite site, int index, long step, String what) {
    long millis = millis(site, index);
    if (millis % step != 0 || millis / step > MAX_HOPS) {
      throw site.refuse(
          index,
          "The window's "
              + what
              + " must be a multiple of its hop, "
              + Duration.ofMillis(step)
              + ", and at most "
              + MAX_HOPS
              + " hops. The order is time, hop, length, delay."
              + (what.equals("delay")
                  ? " For any other delay, use HoppingWindow with a WATERMARK."
                  : ""));
    }
    return millis;
  }

  /** A duration that is given as an ISO 8601 string or an Interval. */
  static long millis(CallSite site, int index) {
    Long micros =
        site.typeOf(index).kind().isString()
            ? Times.parseInterval(site.constantText(index))
            : (Long) site.constant(index, Type.INTERVAL);
    return millis(micros, message -> site.refuse(index, message));
  }

  static long millis(@Nullable Long micros, Function<String, StreamQException> refusal) {
    if (micros == null || micros < 0 || micros % Times.MILLISECOND != 0) {
      throw refusal.apply(
          "A duration in ISO 8601 is needed here, such as \"PT10S\": whole milliseconds, and not negative.");
    }
    return micros / Times.MILLISECOND;
  }
}
