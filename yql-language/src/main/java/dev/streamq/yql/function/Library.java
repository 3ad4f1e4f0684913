package dev.streamq.yql.function;

import dev.streamq.error.StreamQException;
import dev.streamq.yql.function.library.BitFunctions;
import dev.streamq.yql.function.library.ByteFunctions;
import dev.streamq.yql.function.library.CalendarFunctions;
import dev.streamq.yql.function.library.Encodings;
import dev.streamq.yql.function.library.Hashes;
import dev.streamq.yql.function.library.InternetTimes;
import dev.streamq.yql.function.library.IpFunctions;
import dev.streamq.yql.function.library.JsonQueries;
import dev.streamq.yql.function.library.ListFunctions;
import dev.streamq.yql.function.library.ListRanges;
import dev.streamq.yql.function.library.ListSamples;
import dev.streamq.yql.function.library.ListTraversals;
import dev.streamq.yql.function.library.MathFunctions;
import dev.streamq.yql.function.library.Patterns;
import dev.streamq.yql.function.library.QueryStrings;
import dev.streamq.yql.function.library.RowFunctions;
import dev.streamq.yql.function.library.SetFunctions;
import dev.streamq.yql.function.library.StringFunctions;
import dev.streamq.yql.function.library.StructFunctions;
import dev.streamq.yql.function.library.TextForms;
import dev.streamq.yql.function.library.TimeFormat;
import dev.streamq.yql.function.library.TimeFunctions;
import dev.streamq.yql.function.library.TimeUpdates;
import dev.streamq.yql.function.library.TimeValues;
import dev.streamq.yql.function.library.TypeFunctions;
import dev.streamq.yql.function.library.UnicodeFunctions;
import dev.streamq.yql.function.library.UrlFunctions;
import dev.streamq.yql.function.library.YsonFunctions;
import dev.streamq.yql.function.operator.Arithmetic;
import dev.streamq.yql.function.operator.Comparisons;
import dev.streamq.yql.function.operator.Conditionals;
import dev.streamq.yql.function.operator.Containers;
import dev.streamq.yql.function.operator.Conversions;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** All built-in functions and operators, by name. */
public final class Library {
  private static final Library ALL = new Library();

  private final Map<String, Builtin> functions = new TreeMap<>();

  private Library() {
    Arithmetic.define(this);
    Comparisons.define(this);
    Conditionals.define(this);
    Conversions.define(this);
    Containers.define(this);
    ListFunctions.define(this);
    ListTraversals.define(this);
    ListRanges.define(this);
    SetFunctions.define(this);
    StructFunctions.define(this);
    UnicodeFunctions.define(this);
    UrlFunctions.define(this);
    IpFunctions.define(this);
    Hashes.define(this);
    TimeUpdates.define(this);
    QueryStrings.define(this);
    BitFunctions.define(this);
    InternetTimes.define(this);
    StringFunctions.define(this);
    Encodings.define(this);
    Patterns.define(this);
    MathFunctions.define(this);
    TimeFunctions.define(this);
    CalendarFunctions.define(this);
    TimeFormat.define(this);
    YsonFunctions.define(this);
    JsonQueries.define(this);
    RowFunctions.define(this);
    TimeValues.define(this);
    TypeFunctions.define(this);
    ByteFunctions.define(this);
    TextForms.define(this);
    ListSamples.define(this);
  }

  /** A function that users may call. Case and underscores in its name do not matter. */
  public static Optional<Builtin> find(String name) {
    return Optional.ofNullable(ALL.functions.get(key(name))).filter(found -> found.check() != null);
  }

  /** The functions and operators that users may call. */
  public static List<Builtin> all() {
    return ALL.functions.values().stream()
        .filter(function -> function.check() != null)
        .distinct()
        .toList();
  }

  public static List<String> names() {
    return all().stream().map(Builtin::name).toList();
  }

  /** A function that a stored plan calls. */
  static Builtin get(String name) {
    Builtin function = ALL.functions.get(key(name));
    if (function == null) {
      throw new StreamQException(
          StreamQException.Code.UNREADABLE,
          "The stored plan calls "
              + name
              + ", which this release does not have. Use a later release.");
    }
    return function;
  }

  public Definition function(String... names) {
    return new Definition(
        List.of(names),
        (name, function) -> {
          if (functions.put(key(name), function) != null) {
            throw new IllegalStateException(name + " is defined twice.");
          }
        });
  }

  private static String key(String name) {
    String key =
        name.toLowerCase(Locale.ROOT).replace("yson2::", "yson::").replace("time2::", "time::");
    return name.startsWith("_") ? key : key.replace("_", "");
  }
}
