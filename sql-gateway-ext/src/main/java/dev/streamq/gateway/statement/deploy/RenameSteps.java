package dev.streamq.gateway.statement.deploy;

import static java.util.stream.Collectors.toSet;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.registry.Registry;
import dev.streamq.job.folder.Folder;
import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.ast.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The steps for a folder's queries that still have the name which their RENAMED_FROM gives. */
final class RenameSteps {
  private final Registry registry;
  private final List<Step> steps = new ArrayList<>();

  /** By its new name, each query that is to be renamed. */
  private final Map<String, Query> renamed = new HashMap<>();

  private final Set<String> defined;

  RenameSteps(Registry registry, Folder folder) {
    this.defined = folder.queries.stream().map(entry -> entry.parsed().name()).collect(toSet());
    this.registry = registry;
    folder.queries.forEach(entry -> folder.check(entry.declaration(), () -> add(entry, folder)));
  }

  List<Step> steps() {
    return steps;
  }

  /** The query that will have this name after the steps. */
  Optional<Query> byName(String name) {
    return Optional.ofNullable(renamed.get(name)).or(() -> registry.byName(name));
  }

  /**
   * The statement, with the name that the query of its STATE_FROM has before the steps. A query
   * that the folder has yet to create has no state, so the option is then left out.
   */
  QueryStatement.Create asOfNow(QueryStatement.Create create) {
    Option from = create.stateFrom().orElse(null);
    if (from == null) {
      return create;
    }
    renamed.forEach(
        (name, query) -> {
          if (query.name().equals(from.text())) {
            throw from.refused(
                "The folder renames that query. Write STATE_FROM = "
                    + Quoting.nameIfNeeded(name)
                    + ".");
          }
        });
    Optional<Query> original = byName(from.text());
    List<Option> options = new ArrayList<>(create.options());
    options.remove(from);
    if (original.isPresent() || !defined.contains(from.text())) {
      options.add(
          new Option(
              from.name(),
              new Value.Plain(original.map(Query::name).orElse(from.text())),
              from.position()));
    }
    return new QueryStatement.Create(
        create.name(), create.orReplace(), create.ifNotExists(), options, create.body());
  }

  boolean renames(Query query) {
    return renamed.values().stream().anyMatch(other -> other.id().equals(query.id()));
  }

  private void add(Folder.Entry<QueryStatement.Create> entry, Folder folder) {
    String name = entry.parsed().name();
    Query former =
        entry.parsed().renamedFrom().flatMap(registry::byName).filter(Query::isKept).orElse(null);
    if (former == null || registry.byName(name).isPresent()) {
      return;
    }
    String quoted = Quoting.name(former.name());
    if (folder.queries.stream().anyMatch(other -> other.parsed().name().equals(former.name()))) {
      throw StreamQException.invalid(
          "The folder both renames the query "
              + quoted
              + " and defines it. Apply the rename first, and then use the name again.");
    }
    folder.requireOnce("new name of the query " + quoted, entry.declaration());
    renamed.put(name, former);
    steps.add(
        new Step(
            Step.Action.RENAME,
            Step.QUERY,
            name,
            entry.declaration().place(),
            "",
            "It was called " + quoted + ", and keeps its state and history.",
            "",
            "",
            List.of("ALTER STREAMING QUERY " + quoted + " RENAME TO " + Quoting.name(name)),
            0));
  }
}
