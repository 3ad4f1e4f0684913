package dev.streamq.it.harness;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A windowed body over messages {@code key,millis}, and the same computation as a batch. Its
 * results are {@code label,key,window end,count}.
 *
 * @param hop in seconds, like {@code length} and {@code delay}
 * @param keyed if not, the key of all results is {@code *}
 * @param ignored a key that WHERE removes
 * @param shift milliseconds that its time expression adds
 */
public record Hopping(
    String label, int hop, int length, int delay, boolean keyed, String ignored, int shift) {
  public static final String ROWS =
      "`$in` WITH (FORMAT = csv, SCHEMA (k String, ms Int64), WATERMARK_IDLE_TIMEOUT = 'P1D')";

  public Hopping(String label, int hop, int length) {
    this(label, hop, length, 0, true, "nothing", 0);
  }

  public String insert(String target) {
    return ("INSERT INTO %s SELECT '%s,' || %s || ',' || CAST(DateTime::ToMilliseconds(HOP_END()) AS String) || ',' || CAST(COUNT(*) AS String)"
            + " FROM %s WHERE k != '%s' GROUP BY %sHOP(DateTime::FromMilliseconds(ms + %d), 'PT%dS', 'PT%dS', 'PT%dS');")
        .formatted(
            target,
            label,
            keyed ? "k" : "'*'",
            ROWS,
            ignored,
            keyed ? "k, " : "",
            shift,
            hop,
            length,
            delay);
  }

  /** From {@code $in} to {@code $out}. */
  public String body() {
    return "DO BEGIN " + insert("$out") + " END DO";
  }

  /** The end of the last window that closes once every partition has reached that time. */
  public long closedAt(long millis) {
    return Math.floorDiv(millis + shift - delay * 1000L, hop * 1000L) * hop * 1000;
  }

  /** The windows that end after one time and not after another, each over all of the input. */
  public List<String> results(List<String> input, long after, long upTo) {
    Map<String, Long> counts = new TreeMap<>();
    for (String message : input) {
      String[] fields = message.split(",");
      long time = Long.parseLong(fields[1]) + shift;
      for (long end = (time / (hop * 1000L) + 1) * hop * 1000;
          end <= time + length * 1000L;
          end += hop * 1000L) {
        if (end > after && end <= upTo && !fields[0].equals(ignored)) {
          counts.merge(label + "," + (keyed ? fields[0] : "*") + "," + end, 1L, Long::sum);
        }
      }
    }
    return counts.entrySet().stream()
        .map(window -> window.getKey() + "," + window.getValue())
        .toList();
  }
}
