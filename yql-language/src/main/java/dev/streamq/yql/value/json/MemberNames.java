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

  private static final int START_BITS = 8;

  private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

  /** A name in its quotes and with its colon. Its first 16 bytes are packed into two longs. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Name(
      byte[] bytes, int length, long first, long firstMask, long second, long secondMask) {
    static Name of(byte[] quoted) {
      byte[] bytes = Arrays.copyOf(quoted, quoted.length + 1);
      bytes[quoted.length] = ':';
      return new Name(
          bytes,
          bytes.length,
          Utf8.word(bytes, 0),
          mask(bytes.length),
          Utf8.word(bytes, Long.BYTES),
          mask(bytes.length - Long.BYTES));
    }

    boolean standsAt(byte[] text, int at) {
      return (((Utf8.word(text, at) & firstMask) ^ first)
                  | ((Utf8.word(text, at + Long.BYTES) & secondMask) ^ second))
              == 0
          && (length <= 2 * Long.BYTES
              || (at + length <= text.length
                  && Arrays.equals(text, at, at + length, bytes, 0, length)));
    }
  }

  private final Set<String> looseNames;

  /** Also the number of all names for which there is no room. */
  private final int declared;

  private int count;
  private Name[] names = {};
  private boolean[] inexact = {};
  private int[] table = {};

  /**
   * At index {@code previous + 1}, the name that last followed {@code previous}. It is tried first,
   * because producers usually write members in the same order.
   */
  private int[] guesses = {};

  /**
   * By the hash of their first bytes, the names that were last met. They are tried next, before a
   * name is read.
   */
  private final int[] byStart = new int[1 << START_BITS];

  MemberNames(List<String> members) {
    Arrays.fill(byStart, NONE);
    declared = members.size();
    looseNames = members.stream().map(JsonMembers::loose).collect(toSet());
    grow(declared + 1);
    members.forEach(name -> add(Texts.bytes('"' + name + '"')));
    // No name begins with this byte.
    add(new byte[] {-1});
  }

  /** The name that is likely to follow {@code previous}, which may be {@link #START}. */
  int guess(int previous) {
    return guesses[previous + 1];
  }

  /** Where the colon after a guessed name ends, or -1 if the name does not stand there. */
  int endOf(int guess, byte[] text, int at) {
    return guess != NONE && names[guess].standsAt(text, at) ? at + names[guess].length() : -1;
  }

  /**
   * Another guess, for a name whose quote stands there. It becomes the first guess after {@code
   * previous}.
   */
  int guessAgain(int previous, byte[] text, int at) {
    int name = byStart[startOf(text, at)];
    guesses[previous + 1] = name;
    return name;
  }

  /** Of the four bytes after a quote. */
  private static int startOf(byte[] text, int at) {
    return (int)
        ((((Utf8.word(text, at) >>> Byte.SIZE) & 0xFFFFFFFFL) * MULTIPLIER) >>> -START_BITS);
  }

  /** Reads a name and its colon. */
  int next(JsonScanner in, int previous) {
    if (!in.name()) {
      return UNREADABLE;
    }
    int name = find(in.text, in.start, in.at);
    // Only a name that was read as valid JSON is ever guessed.
    guesses[previous + 1] = name == declared ? NONE : name;
    byStart[startOf(in.text, in.start)] = guesses[previous + 1];
    return in.take(':') ? name : UNREADABLE;
  }

  /** Whether {@link JsonMembers} takes the name that was just read for a declared one. */
  boolean isInexact(int name) {
    return inexact[name];
  }

  private int find(byte[] text, int from, int to) {
    int mask = table.length - 1;
    for (int slot = hash(text, from, to) & mask; table[slot] != NONE; slot = (slot + 1) & mask) {
      Name name = names[table[slot]];
      if (name.length() == to - from + 1
          && (name.standsAt(text, from)
              || Arrays.equals(text, from, to, name.bytes(), 0, to - from))) {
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
    if (count == names.length) {
      grow(2 * count);
    }
    names[count] = Name.of(quoted);
    enter(count);
    return count++;
  }

  private void grow(int capacity) {
    names = Arrays.copyOf(names, capacity);
    inexact = Arrays.copyOf(inexact, capacity);
    guesses = new int[capacity + 1];
    Arrays.fill(guesses, NONE);
    table = new int[16 * Integer.highestOneBit(capacity)];
    Arrays.fill(table, NONE);
    IntStream.range(0, count).forEach(this::enter);
  }

  private void enter(int name) {
    int mask = table.length - 1;
    int slot = hash(names[name].bytes(), 0, names[name].length() - 1) & mask;
    while (table[slot] != NONE) {
      slot = (slot + 1) & mask;
    }
    table[slot] = name;
  }

  /** Of the first and the last eight bytes. */
  private static int hash(byte[] text, int from, int to) {
    long mask = mask(to - from);
    long first = Utf8.word(text, from) & mask;
    long last = Utf8.word(text, Math.max(from, to - Long.BYTES)) & mask;
    return (int) (((first * MULTIPLIER + last) * MULTIPLIER) >>> 40);
  }

  /** Keeps that many of a word's bytes. */
  private static long mask(int bytes) {
    return bytes <= 0 ? 0 : -1L >>> (Byte.SIZE * Math.max(0, Long.BYTES - bytes));
  }
}
