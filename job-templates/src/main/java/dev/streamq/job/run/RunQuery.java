package dev.streamq.job.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.streamq.connector.table.TopicOptions;
import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.job.cluster.ApplicationCluster;
import dev.streamq.job.cluster.JobSubmitter;
import dev.streamq.job.cluster.RestCluster;
import dev.streamq.job.compile.OutputSubjects;
import dev.streamq.job.compile.QueryCompiler;
import dev.streamq.job.flinksql.FlinkSqlSession;
import dev.streamq.job.graph.JobBuilder;
import dev.streamq.job.graph.JobIds;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.kafka.RegistryOptions;
import dev.streamq.job.kafka.Topics;
import dev.streamq.job.options.GivenOptions;
import dev.streamq.job.state.checkpoint.Directories;
import dev.streamq.yql.ast.Body;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.parser.Mentions;
import dev.streamq.yql.parser.Script;
import dev.streamq.yql.plan.QueryPlan;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.slf4j.LoggerFactory;

/** The main class of {@code streamq-job.jar}. */
public final class RunQuery {
  private RunQuery() {}

  public static void main(String[] commandLine) throws InterruptedException {
    try {
      run(commandLine);
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(RunQuery.class).error("The query was not started", e);
      boolean unreadable =
          e instanceof StreamQException known && known.code() == StreamQException.Code.UNREADABLE;
      // Flink prints every cause with its frames, so the message goes alone.
      StreamQException plain =
          StreamQException.invalid(
              Failures.describe(e)
                  + (unreadable
                      ? " Restore the files, or start afresh with an empty --state-dir."
                      : ""));
      plain.setStackTrace(new StackTraceElement[0]);
      throw plain;
    }
  }

  private static void run(String[] commandLine) throws InterruptedException {
    RunArguments arguments = RunArguments.parse(commandLine);
    StreamExecutionEnvironment context = StreamExecutionEnvironment.getExecutionEnvironment();
    Configuration flink = Configuration.fromMap(context.getConfiguration().toMap());
    String file = arguments.file();
    String text =
        file == null
            ? Templates.script(requireNonNull(arguments.template()))
            : read(Directories.qualified(file));
    String command =
        UUID.nameUUIDFromBytes((String.join("\0", commandLine) + "\0" + text).getBytes(UTF_8))
            .toString();
    if (!ApplicationCluster.hosts(flink)) {
      start(arguments, flink, text, command, () -> new RestCluster(flink));
      return;
    }

    // In application mode this runs again each time that a JobManager takes over.
    ApplicationCluster cluster = new ApplicationCluster(context, flink, JobIds::isWarmUp);
    boolean unchanged =
        new ManifestStore(Directories.qualified(arguments.stateDirectory()))
            .load()
            .filter(last -> command.equals(last.command()))
            .isPresent();
    if (unchanged && cluster.resumeRecovered()) {
      System.out.println("Flink has recovered the query's job.");
    } else {
      cluster.endRecovered();
      start(arguments, flink, text, command, () -> cluster);
    }
  }

  private static void start(
      RunArguments arguments,
      Configuration flink,
      String text,
      String command,
      Supplier<JobSubmitter> connection)
      throws InterruptedException {
    FlinkSqlSession session = FlinkSqlSession.empty(flink);
    QueryScript script = QueryScript.load(text, session);
    GivenOptions given = optionsOf(script.query());
    Configuration defaults = new Configuration(flink);
    Optional.ofNullable(arguments.kafka())
        .ifPresent(address -> defaults.set(TopicOptions.DEFAULT_CLUSTER, address));
    Optional.ofNullable(arguments.schemaRegistry())
        .ifPresent(url -> defaults.set(RegistryOptions.DEFAULT, url));
    DataSources sources =
        DataSources.of(defaults, name -> Optional.ofNullable(script.dataSources().get(name)));
    Path stateDirectory = Directories.qualified(arguments.stateDirectory());
    JobBuilder jobs =
        new JobBuilder(
            flink,
            stateDirectory,
            flink.getOptional(PipelineOptions.JARS).orElse(List.of()).stream()
                .map(jar -> new Path(URI.create(jar)))
                .toList());

    QueryCompiler compiler = new QueryCompiler(jobs, sources);
    Body body = script.query().body();
    ManifestStore store = new ManifestStore(stateDirectory);
    QueryPlan started =
        store.load().map(Manifest::startedPlan).map(QueryPlan::fromJson).orElse(null);
    // A YQL name may change its meaning here, since the script itself defines all tables.
    QueryPlan earlier = body instanceof Body.FlinkSql ? started : null;
    Supplier<QueryPlan> compiled =
        () ->
            Mentions.placing(
                body,
                () ->
                    compiler.compileAfter(
                        earlier, body, given.lasting(), session, arguments.parameters()));
    QueryPlan plan =
        compiler
            .unchanged(started, body, given.lasting(), session, arguments.parameters())
            .orElseGet(compiled);
    if (given.keepsState()) {
      throw StreamQException.invalid("KEEP_STATE is for ALTER in the gateway. Remove it.");
    }
    compiler.checkJob(plan, given.lasting());
    // The script runs at every start, so its topics may be there already.
    script
        .topics()
        .forEach(topic -> new Topics(sources).create(topic.topic(), topic.options(), true));
    Mentions.placing(
        body,
        () -> {
          compiler.checkBrokers(plan, given.lasting());
          return plan;
        });
    try (JobSubmitter cluster = connection.get()) {
      new QueryStarter(cluster, jobs, store, sources, System.out)
          .start(
              script.query(),
              given,
              new OutputSubjects(plan, sources).register() ? compiled.get() : plan,
              command);
    }
  }

  private static String read(Path file) {
    try (InputStream in = file.getFileSystem().open(file)) {
      return Script.read(in);
    } catch (IOException e) {
      throw Directories.unavailable("read", file, e);
    }
  }

  private static GivenOptions optionsOf(QueryStatement.Create query) {
    query
        .stateFrom()
        .ifPresent(
            option -> {
              throw option.refused(
                  "STATE_FROM needs a gateway. Under flink run, a query's state is that in --state-dir.");
            });
    GivenOptions given = GivenOptions.of(query, Instant.now());
    if (!given.lasting().run()) {
      throw StreamQException.invalid("RUN = FALSE has no meaning under flink run. Remove it.");
    }
    return given;
  }
}
