package dev.streamq.runtime.window.aggregate;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A table of partial aggregates, with one <i>line</i> for each hop, in the order of the hops. The
 * numbers of all lines share one array, since a window over many keys is limited by memory access.
 */
public final class Partials {
  private static final long[] NO_NUMBERS = {};
  private static final Accumulator[] NO_PICKS = {};

  private final Aggregates aggregates;
  private long[] numbers = NO_NUMBERS;
  private Accumulator[] picks = NO_PICKS;

  /** Where the first line is in the arrays. Dropping lines from the front only advances this. */
  private int first;

  private int size;
  private long picksWeight;

  public Partials(Aggregates aggregates) {
    this.aggregates = aggregates;
  }

  public int size() {
    return size;
  }

  /** Roughly the heap that its lines take. */
  public long weight() {
    return (long) Long.BYTES * (numbers.length + picks.length) + picksWeight;
  }

  public long hop(int line) {
    return numbers[numbersOf(line)];
  }

  /**
   * The first line whose hop is not before {@code hop}. Most rows belong to the last line, so that
   * is tried first.
   */
  public int placeOf(long hop) {
    if (size == 0 || hop(size - 1) <= hop) {
      return size > 0 && hop(size - 1) == hop ? size - 1 : size;
    }
    int low = 0;
    int high = hop(0) >= hop ? 0 : size - 1;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (hop(middle) < hop) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** The hop's line, or -1. */
  public int find(long hop) {
    int line = placeOf(hop);
    return line < size && hop(line) == hop ? line : -1;
  }

  /** The hop's line, which is made if there is none. The later lines then move. */
  public int lineOf(long hop) {
    int line = placeOf(hop);
    if (line == size || hop(line) != hop) {
      insert(line, hop);
    }
    return line;
  }

  /** Adds a row, whose aggregates' arguments start at {@code inputs[offset]}. */
  public void add(int line, @Nullable Object[] inputs, int offset) {
    aggregates.addSums(numbers, numbersOf(line), inputs, offset);
    for (int i = 0; i < aggregates.picks.length; i++) {
      change(line, i, Accumulator::add, inputs[offset + aggregates.picks[i].index()]);
    }
  }

  /** Adds the other's lines from {@code from} and before {@code to}. */
  public void merge(int line, Partials other, int from, int to) {
    for (int next = from; next < to; next++) {
      aggregates.mergeSums(numbers, numbersOf(line), other.numbers, other.numbersOf(next));
    }
    for (int i = 0; i < aggregates.picks.length; i++) {
      for (int next = from; next < to; next++) {
        change(line, i, Accumulator::merge, other.picks[other.picksOf(next) + i].save());
      }
    }
  }

  /** Puts a result for each aggregate from {@code offset} on. */
  public void results(int line, @Nullable Object[] into, int offset) {
    aggregates.sumResults(numbers, numbersOf(line), into, offset);
    for (int i = 0; i < aggregates.picks.length; i++) {
      into[offset + aggregates.picks[i].index()] = picks[picksOf(line) + i].result();
    }
  }

  /** Adds a line, whose aggregates are all sums, to that key of the table. */
  public void addTo(SumTable table, byte[] key, int line) {
    table.merge(key, numbers, numbersOf(line));
  }

  /** Puts the stored form of each aggregate. */
  public void save(int line, @Nullable Object[] into) {
    for (Aggregates.Summed column : aggregates.sums) {
      into[column.index()] = column.sum().save(numbers, numbersOf(line) + column.offset());
    }
    for (int i = 0; i < aggregates.picks.length; i++) {
      into[aggregates.picks[i].index()] = picks[picksOf(line) + i].save();
    }
  }

  /** As {@link #save}, in parts of about that weight, which {@link #mergeSaved} puts together. */
  public List<@Nullable Object[]> saveInParts(int line, long weight) {
    @Nullable Object[] sums = new Object[aggregates.count()];
    for (Aggregates.Summed column : aggregates.sums) {
      sums[column.index()] = column.sum().save(numbers, numbersOf(line) + column.offset());
    }
    List<@Nullable Object[]> parts = new ArrayList<>();
    parts.add(sums);
    for (int i = 0; i < aggregates.picks.length; i++) {
      for (Object values : picks[picksOf(line) + i].saveInParts(weight)) {
        @Nullable Object[] part = new Object[aggregates.count()];
        part[aggregates.picks[i].index()] = values;
        parts.add(part);
      }
    }
    return parts;
  }

  /** Adds what was saved to a line that may have rows already. */
  public void mergeSaved(int line, @Nullable Object[] saved) {
    for (Aggregates.Summed column : aggregates.sums) {
      Object state = saved[column.index()];
      if (state != null) {
        long[] loaded = new long[column.sum().width()];
        column.sum().load(loaded, 0, state);
        column.sum().merge(numbers, numbersOf(line) + column.offset(), loaded, 0);
      }
    }
    mergePicks(line, saved);
  }

  /** Fills a new line from what was saved. */
  public void load(int line, @Nullable Object[] saved) {
    for (Aggregates.Summed column : aggregates.sums) {
      Object state = saved[column.index()];
      if (state != null) {
        column.sum().load(numbers, numbersOf(line) + column.offset(), state);
      }
    }
    mergePicks(line, saved);
  }

  private void mergePicks(int line, @Nullable Object[] saved) {
    for (int i = 0; i < aggregates.picks.length; i++) {
      change(line, i, Accumulator::merge, saved[aggregates.picks[i].index()]);
    }
  }

  public void dropBefore(long hop) {
    int count = placeOf(hop);
    for (int at = picksOf(0); at < picksOf(count); at++) {
      picksWeight -= picks[at].weight();
    }
    Arrays.fill(picks, picksOf(0), picksOf(count), null);
    first += count;
    size -= count;
  }

  public void remove(int line) {
    for (int at = picksOf(line); at < picksOf(line + 1); at++) {
      picksWeight -= picks[at].weight();
    }
    move(line + 1, line);
    Arrays.fill(picks, picksOf(size - 1), picksOf(size), null);
    size--;
  }

  private void change(
      int line, int pick, BiConsumer<Accumulator, Object> update, @Nullable Object value) {
    if (value != null) {
      Accumulator accumulator = picks[picksOf(line) + pick];
      picksWeight -= accumulator.weight();
      update.accept(accumulator, value);
      picksWeight += accumulator.weight();
    }
  }

  private void insert(int line, long hop) {
    if (numbersOf(size) == numbers.length) {
      makeRoom();
    }
    if (line < size) {
      move(line, line + 1);
    }
    size++;
    Arrays.fill(numbers, numbersOf(line), numbersOf(line + 1), 0);
    numbers[numbersOf(line)] = hop;
    for (int i = 0; i < aggregates.picks.length; i++) {
      Accumulator made = aggregates.picks[i].maker().get();
      picks[picksOf(line) + i] = made;
      picksWeight += made.weight();
    }
  }

  /** Moves the lines to the front, and to new arrays only if the size has changed much. */
  private void makeRoom() {
    int wanted = size + size / 8 + 2;
    int capacity = first + size;
    boolean fits = first > size / 16 && capacity <= 2 * wanted;
    long[] newNumbers = fits ? numbers : new long[wanted * aggregates.width];
    System.arraycopy(numbers, numbersOf(0), newNumbers, 0, size * aggregates.width);
    numbers = newNumbers;
    if (aggregates.picks.length > 0) {
      picks = Arrays.copyOfRange(picks, picksOf(0), picksOf(fits ? capacity : wanted));
    }
    first = 0;
  }

  private void move(int from, int to) {
    System.arraycopy(
        numbers, numbersOf(from), numbers, numbersOf(to), (size - from) * aggregates.width);
    System.arraycopy(
        picks, picksOf(from), picks, picksOf(to), (size - from) * aggregates.picks.length);
  }

  private int numbersOf(int line) {
    return (first + line) * aggregates.width;
  }

  private int picksOf(int line) {
    return (first + line) * aggregates.picks.length;
  }
}
