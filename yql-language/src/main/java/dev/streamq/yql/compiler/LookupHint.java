package dev.streamq.yql.compiler;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The settings of a {@code streamlookup} hint. */
record LookupHint(long ttlSeconds, long maxCachedRows, boolean multiGet) {
  static final String USAGE =
      "Write JOIN /*+ streamlookup(TTL seconds MaxCachedRows n MultiGet true) */ table ON ...; each setting may be left out.";

  private static final long DEFAULT_CACHED_ROWS = 100_000;
  private static final Pattern SETTING =
      Pattern.compile("(?i)(?:(TTL|MaxCachedRows)\\W+([0-9]{1,9})|(MultiGet)\\W+(true|false))\\b");
  private static final Pattern WITHOUT_EFFECT =
      Pattern.compile("(?i)\\b(ShuffleMode|FullscanLimit|MaxDelayedRows)\\W+\\w+");

  static LookupHint parse(String text, Compilation compilation, SourcePosition position) {
    WITHOUT_EFFECT
        .matcher(text)
        .results()
        .forEach(found -> compilation.noteNoEffect("The hint " + found.group(1)));
    Map<String, String> settings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Matcher setting = SETTING.matcher(WITHOUT_EFFECT.matcher(text).replaceAll(""));
    while (setting.find()) {
      int name = setting.group(1) == null ? 3 : 1;
      settings.put(setting.group(name), setting.group(name + 1));
    }
    if (!setting.replaceAll("").matches("[\\s(),'\"]*")) {
      throw StreamQException.invalid(position, USAGE);
    }
    return new LookupHint(
        Long.parseLong(settings.getOrDefault("TTL", "0")),
        Long.parseLong(settings.getOrDefault("MaxCachedRows", Long.toString(DEFAULT_CACHED_ROWS))),
        Boolean.parseBoolean(settings.get("MultiGet")));
  }
}
