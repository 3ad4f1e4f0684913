package dev.streamq.yql.value.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Utf8;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Gives the names in JSON objects numbers. The members of a Struct have their indexes, and other
 * names get higher numbers as they are met. Only one thread may use it.
 */
final class MemberNames {
  /** Stands before an object's first name. */
  static final int START = -1;

  static final int UNREADABLE = -2;

  private static final int NONE = -1;

  /** Further names share one number, since keys that are data would never end. */
  private static final int MAX_LEARNED = 255;

  private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

  private final Set<String> looseNames;

  /** Also the number of all names for which there is no room. */
  private final int declared;

  private int count;
  private int[] table = {};

  /** Each name in its quotes, packed into longs for fast comparison. */
  private long[][] words = {};

  private int[] lengths = {};
  private boolean[] inexact = {};

  /**
   * At index {@code previous + 1}, the name that last followed {@code previous}. It is tried first,
   * because producers usually write members in the same order.
   */
  private int[] guesses = {};

  MemberNames(List<String> members) {
    declared = members.size();
    looseNames = members.stream().map(JsonMembers::loose).collect(toSet());

    grow(declared + 1);
    members.forEach(name -> add(Texts.bytes('"' + name + '"')));
    // No name begins with a zero byte.
    add(new byte[] {0});
  }

  /** Reads a name and its colon. {@code previous} is the name before it, or {@link #START}. */
  int next(JsonScanner in, int previous) {
    int name = guesses[previous + 1];
    if (name != NONE && in.peek() == '"' && standsAt(name, in.text, in.at)) {
      in.at += lengths[name];
    } else if (in.name()) {
      name = find(in.text, in.start, in.at);
      // Only a name that was read as valid JSON is ever guessed.
      guesses[previous + 1] = name;
    } else {
      return UNREADABLE;
    }
    return in.take(':') ? name : UNREADABLE;
  }

  /** Whether {@link JsonMembers} takes the name that was just read for a declared one. */
  boolean isInexact(int name) {
    return inexact[name];
  }

  private int find(byte[] text, int from, int to) {
    int mask = table.length - 1;
    int hash = hash(Utf8.word(text, from), Utf8.word(text, lastWordAt(from, to)), to - from);
    for (int slot = hash & mask; table[slot] != NONE; slot = (slot + 1) & mask) {
      if (lengths[table[slot]] == to - from && standsAt(table[slot], text, from)) {
        return table[slot];
      }
    }
    return learn(Arrays.copyOfRange(text, from, to));
  }

  private int learn(byte[] quoted) {
    int name = count > declared + MAX_LEARNED ? declared : add(quoted);
    inexact[name] =
        looseNames.contains(JsonMembers.loose(new String(quoted, 1, quoted.length - 2, UTF_8)));
    return name;
  }

  private int add(byte[] quoted) {
    if (count == words.length) {
      grow(2 * count);
    }
    words[count] =
        IntStream.iterate(0, at -> at < quoted.length, at -> at + Long.BYTES)
            .mapToLong(at -> Utf8.word(quoted, at))
            .toArray();
    lengths[count] = quoted.length;
    enter(count);
    return count++;
  }

  private void grow(int capacity) {
    words = Arrays.copyOf(words, capacity);
    lengths = Arrays.copyOf(lengths, capacity);
    inexact = Arrays.copyOf(inexact, capacity);
    guesses = Arrays.copyOf(guesses, capacity + 1);
    Arrays.fill(guesses, NONE);
    table = new int[8 * Integer.highestOneBit(capacity)];
    Arrays.fill(table, NONE);
    IntStream.range(0, count).forEach(this::enter);
  }

  private void enter(int name) {
    long[] own = words[name];
    int mask = table.length - 1;
    int slot = hash(own[0], own[own.length - 1], lengths[name]) & mask;
    while (table[slot] != NONE) {
      slot = (slot + 1) & mask;
    }
    table[slot] = name;
  }

  private static int lastWordAt(int from, int to) {
    return from + ((to - from - 1) & -Long.BYTES);
  }

  /** What follows the name in its last word does not count. */
  private static int hash(long first, long last, int length) {
    long tail = last & lastMask(length);
    return (int) ((((length > Long.BYTES ? first * MULTIPLIER : 0) + tail) * MULTIPLIER) >>> 40);
  }

  private static long lastMask(int length) {
    return -1L >>> (-length * Byte.SIZE);
  }

  private boolean standsAt(int name, byte[] text, int at) {
    long[] expected = words[name];
    int last = expected.length - 1;
    for (int i = 0; i < last; i++) {
      if (Utf8.word(text, at + i * Long.BYTES) != expected[i]) {
        return false;
      }
    }
    return (Utf8.word(text, at + last * Long.BYTES) & lastMask(lengths[name])) == expected[last];
  }
}
