package dev.streamq.gateway.statement.deploy;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.registry.Registry;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.ast.Quoting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The steps for a folder's queries that still have the name which their RENAMED_FROM gives. */
final class RenameSteps {
  private final Registry registry;
  private final List<Step> steps = new ArrayList<>();

  /** By its new name, each query that is to be renamed. */
  private final Map<String, Query> renamed = new HashMap<>();

  RenameSteps(Registry registry, Folder folder) {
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
