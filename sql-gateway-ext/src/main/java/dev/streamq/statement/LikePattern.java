package dev.streamq.statement;

import java.util.BitSet;
import java.util.PrimitiveIterator;

/**
 * SQL's LIKE, with a backslash as its escape. Unlike a regular expression it cannot take
 * exponential time.
 */
final class LikePattern {
  private LikePattern() {}

  static boolean matches(String pattern, String text) {
    int[] characters = text.codePoints().toArray();
    // Bit i is set if the pattern so far can match the first i characters.
    BitSet reach = new BitSet();
    reach.set(0);
    PrimitiveIterator.OfInt symbols = pattern.codePoints().iterator();
    while (symbols.hasNext() && !reach.isEmpty()) {
      int symbol = symbols.nextInt();
      if (symbol == '%') {
        reach.set(reach.nextSetBit(0), characters.length + 1);
        continue;
      }
      int literal = symbol == '\\' && symbols.hasNext() ? symbols.nextInt() : symbol;
      BitSet next = new BitSet();
      reach.stream()
          .filter(i -> i < characters.length && (symbol == '_' || characters[i] == literal))
          .forEach(i -> next.set(i + 1));
      reach = next;
    }
    return reach.get(characters.length);
  }
}
