package dev.streamq.job.folder;

import dev.streamq.error.Failures;
import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.job.kafka.TopicDefinition;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.ast.SourceStatement;
import dev.streamq.yql.ast.Statement;
import dev.streamq.yql.ast.TopicName;
import dev.streamq.yql.ast.TopicStatement;
import dev.streamq.yql.parser.Script;
import dev.streamq.yql.parser.ScriptStatement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/** The statements of a folder's scripts, by what they define. */
public final class Folder {
  private static final Set<String> IN_CATALOG = Set.of("DATABASE", "TABLE", "VIEW", "FUNCTION");

  /** {@code parsed} is what {@code declaration} says. */
  public record Entry<T>(Declaration declaration, T parsed) {}

  public final List<Entry<SourceStatement.Create>> sources = new ArrayList<>();
  public final List<Entry<TopicStatement.Create>> topics = new ArrayList<>();
  public final List<Entry<QueryStatement.Create>> queries = new ArrayList<>();
  public final List<Declaration> catalog = new ArrayList<>();

  /**
   * For each file that ends with setup statements which no query uses, the last of them. They must
   * still be checked.
   */
  public final List<Declaration> unused = new ArrayList<>();

  public final List<String> errors = new ArrayList<>();

  private final Map<String, Declaration> names = new HashMap<>();

  /** {@code files} are texts by their names. */
  public Folder(Map<String, String> files) {
    new TreeMap<>(files).forEach(this::read);
  }

  /** Runs one statement's check, and notes its failure. */
  public void check(Declaration declaration, Runnable check) {
    try {
      check.run();
    } catch (RuntimeException e) {
      errors.add(declaration.error(e));
    }
  }

  public void requireOnce(String what, Declaration declaration) {
    Declaration first = names.putIfAbsent(what, declaration);
    if (first != null) {
      throw StreamQException.invalid(
          "The " + what + " is also defined at " + first.place() + ". Remove one.");
    }
  }

  private void read(String file, String text) {
    List<ScriptStatement> statements;
    try {
      statements = Script.split(text);
      // After such a mistake, where the next statement starts is a guess.
      statements.forEach(ScriptStatement::requireFinished);
    } catch (StreamQException e) {
      errors.add(new SourcePosition(1, 1).inFile(file, Failures.describe(e)));
      return;
    }
    List<ScriptStatement> setup = new ArrayList<>();
    int queriesBefore = queries.size();
    for (ScriptStatement statement : statements) {
      Declaration declaration = new Declaration(file, statement, List.copyOf(setup));
      check(declaration, () -> sort(declaration, setup));
    }
    int used =
        queries.size() == queriesBefore
            ? 0
            : queries.get(queries.size() - 1).declaration().setup().size();
    if (setup.size() > used) {
      unused.add(
          new Declaration(file, setup.get(setup.size() - 1), setup.subList(0, setup.size() - 1)));
    }
  }

  private void sort(Declaration declaration, List<ScriptStatement> setup) {
    ScriptStatement statement = declaration.statement();
    if (statement.isOwn()) {
      sortOwn(declaration, statement.parse());
      return;
    }
    String start = String.join(" ", statement.firstWords(2)).toUpperCase(Locale.ROOT);
    if (start.startsWith("SET '") || start.equals("ADD JAR") || start.equals("CREATE TEMPORARY")) {
      setup.add(statement);
    } else if (IN_CATALOG.contains(start.replaceFirst("^CREATE ", ""))
        && start.startsWith("CREATE ")) {
      // A stored object cannot depend on a temporary one, so CREATE TEMPORARY is left out of its
      // setup.
      catalog.add(
          new Declaration(
              declaration.file(),
              statement,
              setup.stream()
                  .filter(earlier -> !earlier.firstWords(1).get(0).equalsIgnoreCase("CREATE"))
                  .toList()));
    } else {
      throw notADefinition();
    }
  }

  private void sortOwn(Declaration declaration, Statement parsed) {
    if (parsed instanceof QueryStatement.Create query) {
      requireOnce("query " + Quoting.name(query.name()), declaration);
      queries.add(new Entry<>(declaration, query));
    } else if (parsed instanceof SourceStatement.Create source) {
      requireOnce("data source " + Quoting.name(source.name()), declaration);
      sources.add(new Entry<>(declaration, source));
    } else if (parsed instanceof TopicStatement.Create topic) {
      addTopic(new Entry<>(declaration, topic));
    } else {
      throw notADefinition();
    }
  }

  /** Several files may name one topic. The one that states options counts. */
  private void addTopic(Entry<TopicStatement.Create> entry) {
    TopicName name = entry.parsed().topic();
    TopicDefinition wanted = TopicDefinition.of(entry.parsed().options());
    Entry<TopicStatement.Create> earlier =
        topics.stream()
            .filter(
                other ->
                    other.parsed().topic().name().equals(name.name())
                        && Objects.equals(other.parsed().topic().source(), name.source()))
            .findAny()
            .orElse(null);
    if (earlier == null || TopicDefinition.of(earlier.parsed().options()).isEmpty()) {
      topics.remove(earlier);
      topics.add(entry);
    } else if (!wanted.isEmpty()
        && !wanted.equals(TopicDefinition.of(earlier.parsed().options()))) {
      throw StreamQException.invalid(
          "The topic "
              + name
              + " has other options at "
              + earlier.declaration().place()
              + ". State them in one place.");
    }
  }

  private static StreamQException notADefinition() {
    return StreamQException.invalid(
        "A folder holds only SET, ADD JAR, and CREATE of streaming queries, data sources, topics, databases, tables, views and functions. Remove this statement.");
  }
}
