package dev.streamq.yql.value.json;

import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Utf8;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Tells which member of a Struct a JSON name stands for. Only one thread may use it. */
final class MemberNames {
  static final int UNDECLARED = -1;
  static final int UNREADABLE = -2;

  /** An undeclared name that {@link JsonMembers} might take for a declared one. */
  static final int INEXACT = -3;

  private static final int LOOSE_BITS = 4096;

  /** The hashes of the names' loose forms. */
  private final BitSet looseHashes = new BitSet(LOOSE_BITS);

  private final byte[][] names;
  private final int[] table;

  /** Each name in quotes and with its colon, packed into longs for fast comparison. */
  private final long[][] words;

  private final long[] lastMasks;

  /**
   * At index {@code previous + 1}, the member that last followed {@code previous}. It is tried
   * first, because producers usually write members in the same order.
   */
  private final int[] guesses;

  MemberNames(List<String> declared) {
    names = declared.stream().map(Texts::bytes).toArray(byte[][]::new);
    table = new int[4 * Integer.highestOneBit(names.length + 1)];
    words = new long[names.length][];
    lastMasks = new long[names.length];
    guesses = new int[names.length + 1];

    Arrays.fill(table, UNDECLARED);
    Arrays.fill(guesses, UNDECLARED);
    looseHashes.set(0);
    for (int member = 0; member < names.length; member++) {
      table[slotOf(names[member], 0, names[member].length)] = member;
      byte[] loose = Texts.bytes(JsonMembers.loose(declared.get(member)));
      looseHashes.set(looseHash(loose, 0, loose.length));
      byte[] written = Texts.bytes('"' + declared.get(member) + "\":");
      int count = (written.length + Long.BYTES - 1) / Long.BYTES;
      words[member] =
          IntStream.range(0, count).mapToLong(i -> Utf8.word(written, i * Long.BYTES)).toArray();
      lastMasks[member] = -1L >>> (Byte.SIZE * (count * Long.BYTES - written.length));
    }
  }

  /**
   * Reads a name and its colon. {@code previous} is the last member found, or {@link #UNDECLARED}.
   */
  int next(JsonScanner in, int previous) {
    int guess = guesses[previous + 1];
    if (guess >= 0 && in.peek() == '"' && standsAt(guess, in.text, in.at)) {
      in.at += names[guess].length + 3;
      return guess;
    }
    if (!in.name()) {
      return UNREADABLE;
    }
    int member = table[slotOf(in.text, in.start + 1, in.at - 1)];
    if (member >= 0) {
      // Only a name that was read as valid JSON is ever guessed.
      guesses[previous + 1] = member;
    } else if (isInexact(in.text, in.start + 1, in.at - 1)) {
      member = INEXACT;
    }
    return in.take(':') ? member : UNREADABLE;
  }

  private boolean isInexact(byte[] text, int from, int to) {
    return looseHashes.get(looseHash(text, from, to));
  }

  /**
   * A name outside ASCII hashes to 0, which is always set, since its case is not known without
   * decoding it.
   */
  private static int looseHash(byte[] text, int from, int to) {
    int hash = 0;
    for (int at = from; at < to; at++) {
      if (text[at] < 0) {
        return 0;
      }
      hash = JsonMembers.isSeparator(text[at]) ? hash : 31 * hash + (text[at] | ' ');
    }
    return hash & (LOOSE_BITS - 1);
  }

  private boolean standsAt(int member, byte[] text, int at) {
    long[] expected = words[member];
    int last = expected.length - 1;

    for (int i = 0; i < last; i++) {
      if (Utf8.word(text, at + i * Long.BYTES) != expected[i]) {
        return false;
      }
    }
    return (Utf8.word(text, at + last * Long.BYTES) & lastMasks[member]) == expected[last];
  }

  private int slotOf(byte[] text, int from, int to) {
    int hash = 0;
    for (int at = from; at < to; at++) {
      hash = 31 * hash + text[at];
    }
    int slot = (hash ^ (hash >>> 7)) & (table.length - 1);
    while (table[slot] >= 0
        && !Arrays.equals(names[table[slot]], 0, names[table[slot]].length, text, from, to)) {
      slot = (slot + 1) & (table.length - 1);
    }
    return slot;
  }
}
