package dev.streamq.yql.compiler;

import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Expr;
import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.Selection;
import dev.streamq.yql.ast.Value;
import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.ZonedTimes;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The options in the WITH of a source. An option that no code takes is reported as an error. */
final class ReadHints {

  private final Map<String, Selection.Hint> unused = new LinkedHashMap<>();
  private final Expressions expressions;
  private final Definitions definitions;
  private Expr.@Nullable TypeName schema;

  ReadHints(Selection.Hints hints, Expressions expressions, Definitions definitions) {
    this.expressions = expressions;
    this.definitions = definitions;
    this.schema = hints.schema();
    hints.others().forEach(hint -> unused.put(hint.name().toUpperCase(Locale.ROOT), hint));
  }

  Optional<Selection.Hint> take(String key) {
    return Optional.ofNullable(unused.remove(key));
  }

  long millis(Selection.Hint hint) {
    return Windows.millis(site(hint), 0);
  }

  private CallSite site(Selection.Hint hint) {
    return expressions.site(
        hint.name(),
        List.of(new Expr.Named(hint.value(), null)),
        new Scope(definitions, List.of(), null),
        hint.position());
  }

  private Option option(Selection.Hint hint) {
    String text;
    if (hint.value() instanceof Expr.Name word) {
      text = word.name();
    } else if (hint.value() instanceof Expr.Literal literal
        && literal.value() instanceof Boolean flag) {
      text = flag.toString();
    } else {
      text = expressions.constantText(hint.value(), definitions, hint.name());
    }
    return new Option(hint.name(), new Value.Plain(text), hint.position());
  }

  Optional<Option> option(String key) {
    return take(key).map(this::option);
  }

  /** The type that an option gives. */
  Optional<Type> type(String key) {
    return take(key).map(hint -> site(hint).argument(0).type());
  }

  /** Null if there is no SCHEMA. */
  Expr.@Nullable TypeName takeSchema() {
    Expr.TypeName declared = schema;
    schema = null;
    return declared;
  }

  /** The TIME_ZONE, or null for UTC. */
  @Nullable String zone() {
    Option option = option("TIME_ZONE").orElse(null);
    if (option == null) {
      return null;
    }
    ZoneId zone = ZonedTimes.zone(option.text());
    if (zone == null) {
      throw option.expected("a time zone, such as \"Europe/Berlin\"");
    }
    return zone.normalized().equals(ZoneOffset.UTC) ? null : zone.getId();
  }

  void requireAllUsed() {
    if (schema != null) {
      throw StreamQException.invalid(
          schema.position(),
          "SCHEMA belongs to a topic, and this source has its own columns. Remove it. If a table and a topic share the name, write topic:name to read the topic.");
    }
    if (!unused.isEmpty()) {
      Selection.Hint hint = unused.values().iterator().next();
      throw StreamQException.invalid(
          hint.position(),
          "The option "
              + hint.name()
              + " is not supported here. A topic takes FORMAT, SCHEMA, KEY_FORMAT, KEY_SCHEMA, TIME_ZONE, SUBJECT and KEY_SUBJECT (with a registry),"
              + " csv_delimiter (for CSV), `data.timestamp.format_name`, `data.timestamp.format` and `skip.json.errors`;"
              + " any stream takes WATERMARK_IDLE_TIMEOUT, and WATERMARK with WATERMARK_GRANULARITY.");
    }
  }
}
