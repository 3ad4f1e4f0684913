package dev.streamq.yql.value.json;

import com.fasterxml.jackson.core.JsonParser;
import dev.streamq.yql.value.BadValueException;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tells which declared name each key of a JSON object stands for. An exact match wins. Only one
 * thread may use it.
 */
public final class JsonMembers {
  /** Reads the value at whose first token the parser stands, and leaves it at the last. */
  @FunctionalInterface
  public interface Reader {
    void read(int member, JsonParser in, byte[] source) throws IOException;
  }

  private static final int NONE = -1;

  /** Of a declared name that is not read. */
  private static final int UNREAD = -2;

  /** Stands for the value of a member that two inexact keys fit. */
  private static final byte[] TWICE = new byte[0];

  private final List<String> paths;
  private final Map<String, Integer> exact = new HashMap<>();
  private final Map<String, Integer> loose = new HashMap<>();
  private boolean matched;

  /**
   * The members are those of the {@code declared} names that are {@code read}. {@code path} leads
   * to the object, for errors.
   */
  public JsonMembers(List<String> read, List<String> declared, String path) {
    paths = read.stream().map(name -> path(path, name)).toList();
    for (String name : declared) {
      int member = read.contains(name) ? read.indexOf(name) : UNREAD;
      exact.put(name, member);
      loose.merge(loose(name), member, (one, other) -> NONE);
    }
  }

  public static String path(String outer, String name) {
    return outer.isEmpty() ? name : outer + "." + name;
  }

  /**
   * The name without regard to case, and to the separators between its words. Those at its start
   * count, since {@code _id} is seldom {@code id}.
   */
  public static String loose(String name) {
    StringBuilder letters = new StringBuilder(name.length());
    boolean started = false;
    for (int at = 0; at < name.length(); at++) {
      char next = name.charAt(at);
      if (!started || !isSeparator(next)) {
        letters.append(Character.toLowerCase(Character.toUpperCase(next)));
      }
      started |= !isSeparator(next);
    }
    return letters.toString();
  }

  private static boolean isSeparator(int character) {
    return character == '_' || character == '-' || character == ' ';
  }

  /** Whether any key has ever matched a declared name. */
  public boolean hasMatched() {
    return matched;
  }

  /** Reads the object at whose start the parser stands. Returns which members it has. */
  public boolean[] read(JsonParser in, byte[] source, Reader reader) throws IOException {
    boolean[] seen = new boolean[paths.size()];
    Map<Integer, byte[]> inexact = new HashMap<>(0);
    for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
      Integer known = exact.get(name);
      int member = known == null ? loose.getOrDefault(loose(name), NONE) : known;
      matched |= member != NONE;
      in.nextToken();
      if (member < 0) {
        in.skipChildren();
      } else if (known == null) {
        inexact.merge(member, JsonText.compact(in), (one, other) -> TWICE);
      } else if (seen[member]) {
        throw twice(paths.get(member));
      } else {
        seen[member] = true;
        reader.read(member, in, source);
      }
    }
    for (Map.Entry<Integer, byte[]> value : inexact.entrySet()) {
      if (!seen[value.getKey()]) {
        seen[value.getKey()] = true;
        readLater(value.getKey(), value.getValue(), reader);
      }
    }
    return seen;
  }

  private void readLater(int member, byte[] value, Reader reader) throws IOException {
    if (value.length == 0) {
      throw twice(paths.get(member));
    }
    try (JsonParser in = JsonText.messageParser(value)) {
      in.nextToken();
      reader.read(member, in, value);
    }
  }

  /** Which of the {@code given} names stands for a declared one; null if none does. */
  public static @Nullable String find(
      String name, List<String> declared, Collection<String> given) {
    if (given.contains(name)) {
      return name;
    }
    List<String> alike =
        given.stream()
            .filter(other -> !declared.contains(other) && loose(other).equals(loose(name)))
            .toList();
    if (alike.size() > 1) {
      throw twice(name);
    }
    return alike.isEmpty() ? null : alike.get(0);
  }

  private static BadValueException twice(String path) {
    return new BadValueException(
        "`"
            + path
            + "` occurs twice in one object, perhaps in another case, so its value is unclear");
  }

  /** Only exact keys match, as in a document that a function reads. */
  JsonMembers exactOnly() {
    loose.clear();
    return this;
  }
}
