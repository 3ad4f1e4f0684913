package dev.streamq.gateway.statement.backup;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.registry.QueryImage;
import dev.streamq.gateway.statement.Services;
import dev.streamq.job.state.checkpoint.SnapshotCopy;
import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.Quoting;
import java.util.List;
import java.util.Optional;

/** What STATE_FROM names. {@code title} is for messages. */
public record StateOrigin(SavedQuery saved, String title) {
  /** {@code name} is that of the new query. */
  public static StateOrigin of(Services services, Option option, String name) {
    String text = option.text();
    Optional<Query> live = services.registry().byName(text).filter(Query::isKept);
    if (live.isEmpty() && !text.startsWith("/") && !text.contains(":/")) {
      throw option.refused(
          "The streaming query "
              + Quoting.name(text)
              + " does not exist. STATE_FROM names a query, or a backup by its URI or its full path. To start without state, remove it.");
    }
    StateOrigin origin =
        live.map(query -> ofLive(services, query)).orElseGet(() -> ofBackup(option, name));
    if (!origin.saved.query().execution().started().checkpointed()) {
      throw option.refused(
          Quoting.name(origin.saved.query().name())
              + " has no checkpoint to start from. Remove STATE_FROM.");
    }
    return origin;
  }

  private static StateOrigin ofLive(Services services, Query query) {
    try {
      return new StateOrigin(
          LiveQuery.settled(services, query.id())
              .orElseThrow(() -> Services.noSuchQuery(query.name())),
          Quoting.name(query.name()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new StreamQException(
          StreamQException.Code.UNAVAILABLE, "The statement was cancelled.", e);
    }
  }

  private static StateOrigin ofBackup(Option option, String name) {
    String text = option.text();
    int mark = text.lastIndexOf('#');
    String[] parts =
        mark < 0 || new BackupDirectory(text).exists()
            ? new String[] {text}
            : new String[] {text.substring(0, mark), text.substring(mark + 1)};
    BackupDirectory backup = new BackupDirectory(parts[0]);
    List<BackedUpQuery> all = BackedUpQuery.allOf(backup, backup.open());
    BackedUpQuery saved =
        parts.length == 2
            ? BackedUpQuery.named(parts[1], all)
            : all.stream()
                .filter(one -> all.size() == 1 || one.query().name().equals(name))
                .findFirst()
                .orElseThrow(
                    () ->
                        option.refused(
                            "The backup's queries are "
                                + BackedUpQuery.names(all)
                                + ". Name one after the URI and a #."));
    return new StateOrigin(
        saved.requireWhole(),
        Quoting.name(saved.query().name()) + " in the backup " + backup.root());
  }

  /**
   * Copies the state, and then records the query that starts from it. Returns false, and leaves
   * nothing, if the origin has changed since it was read or the name has been taken.
   */
  public boolean create(Services services, Query next, Definition definition, String summary)
      throws InterruptedException {
    // A query that runs takes one more checkpoint, so that little is written twice.
    saved.freshSnapshot();
    try (Arrivals arrivals = new Arrivals(services)) {
      return arrivals
          .copy(saved, next, SnapshotCopy.Listener.NONE)
          .map(
              query ->
                  QueryImage.of(query, saved.image().revisions(), List.of())
                      .revised(query, definition))
          .filter(
              image ->
                  services
                      .registry()
                      .add(image, "Revision " + next.revision().number() + ". " + summary))
          .isPresent();
    }
  }
}
