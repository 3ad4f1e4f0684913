package dev.streamq.yql.function.library;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import java.nio.charset.Charset;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** Compiles RE2 patterns, which match in linear time, and keeps the last one. */
final class Regexes {
  private static final int MAX_DEPTH = 200;
  private static final int MAX_SIZE = 20_000;
  private static final java.util.regex.Pattern REPEAT =
      java.util.regex.Pattern.compile("\\{(?:[0-9]*,)?([0-9]{1,4}),?}");

  private final UnaryOperator<String> translation;
  private final int flags;
  private byte[] source = new byte[0];
  private @Nullable Pattern compiled;

  /** {@code translation} turns the user's pattern into RE2's syntax. */
  Regexes(UnaryOperator<String> translation) {
    this(translation, 0);
  }

  /** {@code flags} are those of {@link Pattern}. */
  Regexes(UnaryOperator<String> translation, int flags) {
    this.translation = translation;
    this.flags = flags;
  }

  Pattern of(byte[] pattern) {
    return of(pattern, UTF_8);
  }

  /** The same pattern must always come with the same charset. */
  Pattern of(byte[] pattern, Charset charset) {
    if (compiled == null || !Arrays.equals(pattern, source)) {
      String text = translation.apply(new String(pattern, charset));
      requireSmall(text);
      try {
        compiled = Pattern.compile(text, flags);
      } catch (PatternSyntaxException e) {
        throw new BadValueException(
            Texts.quote(text) + " is no valid RE2 pattern: " + e.getDescription());
      }
      source = pattern;
    }
    return compiled;
  }

  /** The library writes repeats out with no limit, so nested ones could fill the heap. */
  private static void requireSmall(String pattern) {
    Deque<Long> outer = new ArrayDeque<>();
    long size = 0;
    long last = 1;
    Matcher repeat = REPEAT.matcher(pattern);
    for (int at = 0; at < pattern.length(); at++) {
      char next = pattern.charAt(at);
      if (next == '(') {
        outer.push(size);
        size = 0;
      } else if (next == ')' && !outer.isEmpty()) {
        last = Math.max(1, size);
        size = outer.pop() + last;
      } else if (next == '{' && repeat.region(at, pattern.length()).lookingAt()) {
        last *= Math.max(1, Long.parseLong(repeat.group(1)));
        size += last;
        at = repeat.end() - 1;
      } else {
        at = endOfAtom(pattern, at);
        last = 1;
        size++;
      }
      if (size > MAX_SIZE || outer.size() > MAX_DEPTH) {
        throw new BadValueException(
            "The pattern is too large: with its repeats written out it may have "
                + MAX_SIZE
                + " parts, nested "
                + MAX_DEPTH
                + " deep");
      }
    }
  }

  private static int endOfAtom(String pattern, int start) {
    if (pattern.charAt(start) != '[') {
      return pattern.charAt(start) == '\\' ? start + 1 : start;
    }
    int at = start + (pattern.startsWith("[^", start) ? 2 : 1);
    do {
      at += pattern.startsWith("\\", at) ? 2 : 1;
    } while (at < pattern.length() && pattern.charAt(at) != ']');
    return at;
  }
}
