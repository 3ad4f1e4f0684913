package dev.streamq.runtime.window;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamq.yql.plan.StoredJson;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A window's role and cut. Checkpoints hold them outside the keyed state, so that they can be read
 * without RocksDB.
 *
 * @param adjustedUntil the end of the last open window into which a late row has been moved; null
 *     if there is none
 */
public record WindowMark(WindowRole role, Cut cut, @Nullable Long adjustedUntil) {
  public static final String STATE = "marks";

  private static final int FORMAT_VERSION = 1;

  public WindowMark(WindowRole role, Cut cut) {
    this(role, cut, null);
  }

  /** Combines the marks that the window's subtasks stored. */
  public static WindowMark of(List<byte[]> stored) {
    List<WindowMark> parts =
        stored.stream()
            .map(
                bytes ->
                    StoredJson.readVersioned(
                        new String(bytes, UTF_8),
                        WindowMark.class,
                        FORMAT_VERSION,
                        "a window's cut"))
            .toList();
    return new WindowMark(
        parts.get(0).role(),
        Cut.of(parts.stream().map(WindowMark::cut).toList()),
        parts.stream()
            .flatMap(part -> Stream.ofNullable(part.adjustedUntil))
            .max(Long::compare)
            .orElse(null));
  }

  byte[] toBytes() {
    return StoredJson.writeVersioned(this, FORMAT_VERSION).getBytes(UTF_8);
  }
}
