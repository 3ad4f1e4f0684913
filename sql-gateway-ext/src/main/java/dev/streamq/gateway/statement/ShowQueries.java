package dev.streamq.gateway.statement;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.status.QueryReport;
import dev.streamq.job.compile.QueryCompiler;
import dev.streamq.job.flinksql.FlinkSqlSession;
import dev.streamq.job.options.GivenOptions;
import dev.streamq.job.options.Lineage;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.function.library.Like;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** SHOW STREAMING QUERIES, SHOW CREATE and DESCRIBE. */
final class ShowQueries {
  private static final List<Result.Field> LIST =
      List.of(
          Result.text("name"),
          Result.text("status"),
          Result.text("job_id"),
          Result.bigint("lag"),
          Result.text("last_checkpoint_at"),
          Result.integer("restarts"),
          Result.text("last_error"),
          Result.text("note"),
          Result.integer("pending_revision"),
          Result.bigint("replay_remaining"));

  private static final List<Result.Field> DEFINITION =
      List.of(Result.text("statement"), Result.integer("revision"), Result.text("created_at"));

  private final Services services;

  ShowQueries(Services services) {
    this.services = services;
  }

  Result list(@Nullable String pattern) throws InterruptedException {
    return new Result(
        LIST,
        services.status().list(Like.matcher(requireNonNullElse(pattern, "%"))).stream()
            .map(ShowQueries::row)
            .toList());
  }

  Result partitions(String name) throws InterruptedException {
    return PartitionRows.of(services.status().read(find(name)));
  }

  Result definition(String name, @Nullable Integer asked, FlinkSqlSession session) {
    return definition(name, asked, stored -> explicitBody(stored, session));
  }

  Result definition(String name, @Nullable Integer asked, Function<Definition, String> bodyText) {
    Query query = find(name);
    int newest = query.latestRevision().number();
    int number = requireNonNullElse(asked, newest);
    if (number > newest) {
      throw new StreamQException(
          StreamQException.Code.NOT_FOUND,
          Quoting.name(name)
              + " has no revision "
              + number
              + ". Its revisions are 1 to "
              + newest
              + ".");
    }
    Definition definition = services.registry().definition(query.id(), number);
    // APPLIED_FROM is left out, so that a query created from this text is not pruned with the
    // folder.
    QueryOptions stored = definition.options().withoutAppliedFrom();
    List<String> options =
        new ArrayList<>(definition.readablePlan().map(stored::withSettingsOf).orElse(stored).sql());
    String remark = "";
    Lineage lineage = query.latestRevision().lineage();
    List<String> start =
        number == newest
            ? new GivenOptions(stored, lineage.readFrom(), lineage.outputFrom(), false, false)
                .startSql()
            : List.of();
    if (query.execution().started().generation() != lineage.generation()) {
      options.addAll(start);
    } else if (!start.isEmpty()) {
      // The start position is shown as a comment. As an option, it would make a copy of the query
      // write the old output again.
      remark = " /* started once with " + String.join(", ", start) + " */";
    }
    String text =
        "CREATE STREAMING QUERY "
            + Quoting.nameIfNeeded(name)
            + (options.isEmpty() ? "" : " WITH (" + String.join(", ", options) + ")")
            + remark
            + " AS\n"
            + bodyText.apply(definition);
    return new Result(
        DEFINITION, List.of(Result.row(text, number, definition.createdAt().toString())));
  }

  /** The text is shown as it was written if it no longer compiles, as when a jar is gone. */
  private String explicitBody(Definition definition, FlinkSqlSession session) {
    try {
      return new QueryCompiler(services.jobs(), services.sources())
          .explicitText(definition.plan(), definition.options(), definition.body(), session);
    } catch (StreamQException e) {
      return definition.body();
    }
  }

  private Query find(String name) {
    return services.registry().byName(name).orElseThrow(() -> Services.noSuchQuery(name));
  }

  private static List<@Nullable Object> row(QueryReport report) {
    Query query = report.query();
    return Result.row(
        query.name(),
        report.status().name(),
        report.jobId(),
        report.lag(),
        report.lastCheckpointAt() == null ? null : report.lastCheckpointAt().toString(),
        query.trouble().restarts(),
        query.trouble().lastError(),
        report.note(),
        query.pendingRevision(),
        report.replay() == null ? null : report.replay().remaining());
  }
}
