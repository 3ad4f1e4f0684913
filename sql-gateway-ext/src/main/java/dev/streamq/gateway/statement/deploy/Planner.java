package dev.streamq.gateway.statement.deploy;

import static java.util.Objects.requireNonNull;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.registry.catalog.CatalogStore;
import dev.streamq.gateway.statement.DraftSessions;
import dev.streamq.gateway.statement.Services;
import dev.streamq.job.folder.Declaration;
import dev.streamq.job.folder.Folder;
import dev.streamq.job.options.Outputs;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Checks a whole folder and lists its steps, in the order in which to take them. It changes
 * nothing.
 */
public final class Planner {
  public static final String PATH = "/deploy/plan";

  /**
   * A folder, and what may be done for it.
   *
   * @param folder the name that marks the folder's queries
   * @param files texts by their names
   */
  public record Request(String folder, Map<String, String> files, boolean force, boolean prune) {
    public Request {
      if (requireNonNull(folder, "folder").isBlank()) {
        throw StreamQException.invalid("The folder's name is empty. Give --name some text.");
      }
      files = Map.copyOf(files);
    }
  }

  /** With any error there are no steps. */
  public record Plan(List<Step> steps, List<String> errors) {}

  private final Services services;
  private final DraftSessions drafts;

  public Planner(Services services, DraftSessions drafts) {
    this.services = services;
    this.drafts = drafts;
  }

  public Plan plan(Request request) {
    Folder folder = new Folder(request.files());
    // Stop here: an unreadable statement may define something that others use, and they would then
    // fail with misleading errors.
    if (!folder.errors.isEmpty()) {
      return new Plan(List.of(), folder.errors);
    }
    KafkaSteps kafka = new KafkaSteps(services, folder, request.force());
    CatalogSteps catalog = new CatalogSteps(services.registry().catalog(), drafts, folder);
    RenameSteps renames = new RenameSteps(services.registry(), folder);
    QuerySteps judge = new QuerySteps(services, kafka, renames, request.folder(), request.force());
    List<QuerySteps.Judged> queries = new ArrayList<>();
    // Each query gets its own session, as it does when applied, because a plan keeps all the jars
    // that its session has loaded.
    folder.queries.forEach(
        entry ->
            folder.check(
                entry.declaration(),
                () ->
                    queries.add(
                        drafts.with(catalog.draft(), session -> judge.judge(entry, session)))));
    folder.unused.forEach(
        declaration -> folder.check(declaration, () -> tryOut(declaration, catalog.draft())));
    if (!folder.errors.isEmpty()) {
      return new Plan(List.of(), folder.errors);
    }
    return new Plan(
        Stream.of(
                kafka.steps(),
                catalog.steps(),
                renames.steps(),
                readersFirst(queries),
                new PruneSteps(services.registry(), request, queries, renames).steps())
            .flatMap(List::stream)
            .toList(),
        List.of());
  }

  private void tryOut(Declaration declaration, CatalogStore draft) {
    drafts.with(
        draft,
        session -> {
          declaration.prepare(session);
          Declaration.define(declaration.statement(), session);
          return session;
        });
  }

  /**
   * A new query starts at the end of its topics, and so must run before the one that writes them.
   */
  private static List<Step> readersFirst(List<QuerySteps.Judged> queries) {
    Set<String> visited = new HashSet<>();
    List<Step> ordered = new ArrayList<>();
    queries.forEach(query -> addAfterItsReaders(query, queries, visited, ordered));
    return ordered;
  }

  private static void addAfterItsReaders(
      QuerySteps.Judged writer,
      List<QuerySteps.Judged> all,
      Set<String> visited,
      List<Step> ordered) {
    if (visited.add(writer.step().name())) {
      List<String> written =
          new Outputs(writer.plan(), writer.options())
              .all().stream().flatMap(write -> write.topics().stream()).toList();
      all.stream()
          .filter(reader -> !Collections.disjoint(reader.plan().inputTopics(), written))
          .forEach(reader -> addAfterItsReaders(reader, all, visited, ordered));
      ordered.add(writer.step());
    }
  }
}
