package dev.streamq.gateway.statement;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.query.Revision;
import dev.streamq.gateway.statement.backup.LiveQuery;
import dev.streamq.gateway.statement.backup.Transfer;
import dev.streamq.job.compile.RegistrySchemas;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.kafka.StoredMessages;
import dev.streamq.job.options.Started;
import dev.streamq.job.state.checkpoint.OperatorSize;
import dev.streamq.job.state.checkpoint.Snapshot;
import dev.streamq.job.state.checkpoint.WindowSnapshot;
import dev.streamq.runtime.preview.LocalRun;
import dev.streamq.yql.ast.Body;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.compiler.Catalog;
import dev.streamq.yql.compiler.FixedCatalog;
import dev.streamq.yql.compiler.YqlLowering;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.plan.YqlPlan;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.row.Row;
import java.io.File;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.FileUtils;

/**
 * SHOW STREAMING QUERY STATE. It reads a copy of the newest snapshot, and never asks the job for
 * anything.
 */
final class ShowState {
  /** The copy, and RocksDB's files for one subtask, lie in the temporary directory meanwhile. */
  private static final long MAX_BYTES = 4L << 30;

  private static final Type OPERATORS =
      Type.struct(List.of("operator", "uid", "size"), List.of(Type.UTF8, Type.UTF8, Type.INT64));

  private final LiveQuery live;
  private final Body.Yql selection;

  ShowState(Services services, QueryStatement.ShowState statement) throws InterruptedException {
    String id = requireNonNull(services.toAlter(statement.name(), false)).id();
    this.live =
        LiveQuery.settled(services, id).orElseThrow(() -> Services.noSuchQuery(statement.name()));
    this.selection = statement.rows();
  }

  Result run() throws InterruptedException {
    Query query = live.query();
    Started started = query.execution().started();
    if (!started.checkpointed()) {
      throw StreamQException.invalid(
          Quoting.name(query.name()) + " has no checkpoint, and so no state to show.");
    }
    Revision settled = requireNonNull(query.intent().settled());
    boolean current = settled.generation() == started.generation();
    QueryPlan plan = live.definition(current ? settled.number() : started.revisionOfState()).plan();
    if (plan.windowUids().isEmpty()) {
      return select(
          OPERATORS,
          (wanted, out) ->
              sizes()
                  .forEach(
                      operator ->
                          out.accept(
                              Row.of(
                                  new Object[] {
                                    Texts.bytes(operator.name()),
                                    Texts.bytes(operator.uid()),
                                    operator.bytes()
                                  }))));
    }
    WindowColumns columns = new WindowColumns((YqlPlan) plan.body());
    UnaryOperator<String> storedUid =
        current ? settled.lineage()::storedUidOf : UnaryOperator.identity();
    return select(columns.type(), (wanted, out) -> readWindows(columns, storedUid, wanted, out));
  }

  private List<OperatorSize> sizes() {
    return live.checkpoints().sizes(live.query().execution().started().generation());
  }

  private void readWindows(
      WindowColumns columns,
      UnaryOperator<String> storedUid,
      BooleanSupplier wanted,
      Consumer<Row> out)
      throws Exception {
    Set<String> uids =
        columns.windows().stream().map(WindowColumns.Window::uid).map(storedUid).collect(toSet());
    long bytes =
        sizes().stream()
            .filter(operator -> uids.contains(operator.uid()))
            .mapToLong(OperatorSize::bytes)
            .sum();
    if (bytes > MAX_BYTES) {
      throw StreamQException.invalid(
          "The windows hold "
              + Transfer.size(bytes)
              + ", and SHOW STATE reads at most "
              + (MAX_BYTES >> 30)
              + " GiB. SHOW STREAMING QUERY CHECKPOINTS gives each operator's size.");
    }
    File scratch = Files.createTempDirectory("streamq-state-").toFile();
    try {
      Snapshot copy = live.copyOperators(uids, Path.fromLocalFile(new File(scratch, "snapshot")));
      for (WindowColumns.Window window : columns.windows()) {
        Optional<WindowSnapshot> stored =
            WindowSnapshot.of(copy, storedUid.apply(window.uid()), scratch);
        if (stored.isPresent()) {
          stored.get().read(window.shape(), wanted, row -> out.accept(columns.rowOf(window, row)));
        }
      }
    } finally {
      FileUtils.deleteDirectoryQuietly(scratch);
    }
  }

  /** Applies the statement's WHERE and LIMIT. {@code columns} is a Struct. */
  private Result select(Type columns, LocalRun.Rows source) throws InterruptedException {
    StoredTable table =
        new StoredTable(
            List.of(QueryStatement.ShowState.TABLE),
            columns.names(),
            List.of(),
            List.of(),
            Map.of(),
            false);
    DataSources sources = live.services().sources();
    YqlLowering.Preview preview =
        new YqlLowering(
                FixedCatalog.of(new Catalog.Table(table, columns, null)),
                new RegistrySchemas(sources),
                Map.of())
            .preview(selection);
    PreviewRows rows = new PreviewRows(preview.limit(), null);
    try (LocalRun run =
        new LocalRun(preview.plan(), ShowState.class.getClassLoader(), UnaryOperator.identity())) {
      run.provide(table, source);
      run.run(new StoredMessages(sources), rows::wantsMore, rows::add);
    } catch (InterruptedException | RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new StreamQException(
          StreamQException.Code.UNAVAILABLE, "Cannot read the state: " + Failures.describe(e), e);
    }
    return PreviewResults.of(preview.columns(), rows);
  }
}
