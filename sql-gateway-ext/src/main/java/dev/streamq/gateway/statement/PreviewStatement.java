package dev.streamq.gateway.statement;

import static java.util.stream.Collectors.toSet;

import dev.streamq.connector.admin.BrokerException;
import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.job.compile.MissingTopics;
import dev.streamq.job.compile.RegistrySchemas;
import dev.streamq.job.compile.SessionTables;
import dev.streamq.job.flinksql.FlinkSqlPreview;
import dev.streamq.job.flinksql.FlinkSqlSession;
import dev.streamq.job.kafka.NewMessages;
import dev.streamq.job.kafka.StoredMessages;
import dev.streamq.runtime.preview.LocalRun;
import dev.streamq.yql.ast.Alternative;
import dev.streamq.yql.ast.Body;
import dev.streamq.yql.compiler.YqlLowering;
import dev.streamq.yql.parser.Mentions;
import dev.streamq.yql.parser.PreviewText;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** PREVIEW, and SELECT from the view of queries. */
final class PreviewStatement {

  private final Services services;
  private final FlinkSqlSession session;

  PreviewStatement(Services services, FlinkSqlSession session) {
    this.services = services;
    this.session = session;
  }

  /** A SELECT is Flink SQL if it is not YQL, and names a table of the catalog. */
  Result run(PreviewText text) throws InterruptedException {
    FlinkPreviews flink = new FlinkPreviews(services, session);
    if (text.isInsert()) {
      return flink.run(flink.plan(text), text.follows());
    }
    Body.Yql body;
    YqlLowering.Preview preview;
    try {
      body = text.asYql();
      preview = lower(body, text.follows());
    } catch (StreamQException notYql) {
      if (notYql.code() == StreamQException.Code.UNAVAILABLE
          || text.tableNames().stream().allMatch(name -> session.table(name).isEmpty())) {
        throw notYql;
      }
      return flink.run(planInstead(flink, text, notYql), text.follows());
    }
    return text.follows() ? follow(preview) : run(body, preview);
  }

  Result run(Body.Yql body) throws InterruptedException {
    return run(body, lower(body, false));
  }

  private Result run(Body.Yql body, YqlLowering.Preview preview) throws InterruptedException {
    if (!preview.waits()) {
      new TopicWriters(services)
          .letCatchUp(
              preview.plan().reads().stream()
                  .flatMap(read -> read.topics().stream())
                  .collect(toSet()));
    }
    return PreviewPermits.inTurn(
        () -> PreviewResults.of(preview.columns(), Mentions.placing(body, () -> compute(preview))));
  }

  private static FlinkSqlPreview planInstead(
      FlinkPreviews flink, PreviewText text, StreamQException notYql) {
    try {
      return flink.plan(text);
    } catch (StreamQException notFlinkSql) {
      if (Failures.describe(notYql).contains(Alternative.ADVICE)) {
        throw notFlinkSql;
      }
      throw new StreamQException(
          notYql.code(),
          Failures.describe(notYql)
              + "\nIt is not Flink SQL either: "
              + Failures.describe(notFlinkSql));
    }
  }

  private YqlLowering.Preview lower(Body.Yql body, boolean follows) throws InterruptedException {
    YqlLowering lowering =
        new YqlLowering(
            new QueriesView(new SessionTables(session)),
            new RegistrySchemas(services.sources()),
            Map.of());
    YqlLowering.Preview preview =
        PreviewPermits.inTurn(() -> follows ? lowering.followed(body) : lowering.preview(body));
    QueriesView.requireNotJoined(preview.plan());
    return preview;
  }

  /** Returns once every later message is sure to be read. */
  private Result follow(YqlLowering.Preview preview) throws InterruptedException {
    Runnable release = PreviewPermits.toFollow();
    AtomicBoolean stopped = new AtomicBoolean();
    CountDownLatch reading = new CountDownLatch(1);
    RowStream rows =
        new RowStream(
            out -> {
              AtomicLong left = new AtomicLong(preview.limit());
              NewMessages messages = new NewMessages(services.sources());
              try (LocalRun run = localRun(preview)) {
                run.follow(
                    messages,
                    messages::open,
                    () -> {
                      reading.countDown();
                      return left.get() > 0 && !stopped.get();
                    },
                    row -> {
                      if (left.getAndDecrement() > 0) {
                        out.accept(
                            PreviewRows.followed(PreviewResults.row(preview.columns(), row)));
                      }
                    });
              } catch (BrokerException e) {
                throw MissingTopics.named(e, preview.plan());
              } finally {
                release.run();
                reading.countDown();
              }
            },
            () -> stopped.set(true));
    try {
      reading.await();
    } catch (InterruptedException e) {
      rows.close();
      throw e;
    }
    return new Result(PreviewResults.fields(preview.columns()), List.of(), rows);
  }

  private LocalRun localRun(YqlLowering.Preview preview) {
    return new LocalRun(
        preview.plan(), session.classLoader(), services.sources().secrets()::reveal);
  }

  private PreviewRows compute(YqlLowering.Preview preview) {
    PreviewRows rows = new PreviewRows(preview.limit(), preview.order());
    try (LocalRun run = localRun(preview)) {
      run.provide(QueriesView.TABLE, (wanted, out) -> QueriesView.rows(services).forEach(out));
      run.run(
          preview.waits()
              ? new NewMessages(services.sources())
              : new StoredMessages(services.sources()),
          rows::wantsMore,
          rows::add);
      return rows;
    } catch (BrokerException e) {
      throw MissingTopics.named(e, preview.plan());
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new StreamQException(StreamQException.Code.INVALID, Failures.describe(e), e);
    }
  }
}
