package dev.streamq.gateway.statement.backup;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import dev.streamq.connector.admin.BrokerException;
import dev.streamq.connector.transaction.TransactionAdmin;
import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.query.Revision;
import dev.streamq.gateway.registry.DataSourceRecords;
import dev.streamq.gateway.registry.QueryImage;
import dev.streamq.gateway.registry.Registry;
import dev.streamq.gateway.registry.catalog.StoredObject;
import dev.streamq.gateway.statement.Services;
import dev.streamq.gateway.status.Status;
import dev.streamq.job.graph.JobIds;
import dev.streamq.job.kafka.DataSource;
import dev.streamq.job.state.transaction.TransactionIds;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.QueryPlan;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Creates a backup's queries under new ids. The registry gets all of them in one transaction, after
 * every file has been checked.
 */
final class Restore {
  private static final String UNCHANGED = " Nothing was changed.";

  private final Services services;
  private final Registry registry;
  private final BackupDirectory directory;
  private final Transfer transfer;

  Restore(Services services, String location, Transfer transfer) {
    this.services = services;
    this.registry = services.registry();
    this.directory = new BackupDirectory(location);
    this.transfer = transfer;
  }

  /** With no names, it takes the whole backup. Returns the lines of a report. */
  List<String> run(List<String> names, boolean stopped) throws InterruptedException {
    BackupIndex index = directory.open();
    List<BackedUpQuery> all = BackedUpQuery.allOf(directory, index);
    List<BackedUpQuery> chosen =
        names.isEmpty()
            ? all
            : names.stream().distinct().map(name -> BackedUpQuery.named(name, all)).toList();
    Set<String> used =
        chosen.stream().flatMap(saved -> planOf(saved).dataSources().stream()).collect(toSet());
    List<DataSource> sources =
        index.dataSources().entrySet().stream()
            .filter(source -> names.isEmpty() || used.contains(source.getKey()))
            .map(source -> DataSourceRecords.read(source.getKey(), source.getValue()))
            .toList();
    List<BackupIndex.CatalogObject> catalog = names.isEmpty() ? index.catalog() : List.of();
    requireFreeNames(chosen, sources, catalog);
    chosen.forEach(BackedUpQuery::requireWhole);
    if (!stopped) {
      sources.stream().filter(source -> used.contains(source.name())).forEach(this::requireSecrets);
    }
    Map<QueryImage, BackedUpQuery> images = new LinkedHashMap<>();

    try (Arrivals arrivals = new Arrivals(services)) {
      for (BackedUpQuery saved : chosen) {
        Query query =
            saved
                .query()
                .copiedAs(JobIds.newQueryId(registry.installationId()), saved.query().name());
        images.put(
            imageOf(
                arrivals.copy(saved, query, transfer.listener(query.name())).orElseThrow(),
                saved,
                stopped),
            saved);
      }
      registry.atomically(
          () -> {
            requireFreeNames(chosen, sources, catalog);
            sources.forEach(registry::addDataSource);
            catalog.forEach(object -> registry.catalog().put(object.key(), object.definition()));
            images.forEach(
                (image, saved) ->
                    registry.add(
                        image, "It was restored from " + directory.root() + ". " + repeats(saved)));
            return images;
          });
    }
    images.keySet().forEach(image -> services.leadership().wake(image.query().id()));
    List<String> report = new ArrayList<>();
    for (Map.Entry<QueryImage, BackedUpQuery> one : images.entrySet()) {
      report.add(awaitStart(one.getKey().query()) + " " + repeats(one.getValue()));
      openTransactions(one.getValue().query()).ifPresent(report::add);
    }
    report.add(
        "Restored from "
            + directory.root()
            + ". "
            + Transfer.counts(images.size(), sources.size(), catalog.size()));
    return report;
  }

  private void requireSecrets(DataSource source) {
    try {
      services.sources().requireSecretsOf(source);
    } catch (StreamQException e) {
      throw new StreamQException(
          e.code(),
          "The data source "
              + Quoting.name(source.name())
              + " cannot be used. "
              + e.getMessage()
              + " Add the secret, or restore with --stopped."
              + UNCHANGED,
          e);
    }
  }

  private static QueryPlan planOf(BackedUpQuery saved) {
    return saved.definition(saved.query().revision().number()).plan();
  }

  private QueryImage imageOf(Query query, BackedUpQuery saved, boolean stopped) {
    QueryImage image = QueryImage.of(query, saved.image().revisions(), saved.image().events());
    if (!stopped || !query.shouldRun()) {
      return image;
    }
    Definition was = saved.definition(query.revision().number());
    Revision stop = query.revision().renumbered(query.nextRevision(), false);
    return image.revised(
        query.edit(
            next -> {
              next.revision = stop;
              next.settled = stop;
            }),
        new Definition(
            was.body(),
            was.options().stopped(Optional.empty()).toJson(),
            was.planJson(),
            services.clock().instant()));
  }

  /** A data source or an object of the catalog may exist if it is the same as the backup's. */
  private void requireFreeNames(
      List<BackedUpQuery> queries,
      List<DataSource> sources,
      List<BackupIndex.CatalogObject> catalog) {
    List<String> taken =
        Stream.of(
                queries.stream()
                    .map(saved -> saved.query().name())
                    .filter(name -> registry.byName(name).isPresent())
                    .map(name -> "the query " + Quoting.name(name)),
                sources.stream()
                    .filter(
                        source ->
                            registry
                                .dataSource(source.name())
                                .filter(not(source::equals))
                                .isPresent())
                    .map(source -> "the data source " + Quoting.name(source.name())),
                catalog.stream()
                    .filter(
                        object ->
                            registry
                                .catalog()
                                .get(object.key())
                                .map(StoredObject::fromJson)
                                .filter(not(StoredObject.fromJson(object.definition())::equals))
                                .isPresent())
                    .map(
                        object ->
                            "the "
                                + StoredObject.fromJson(object.definition())
                                    .kind()
                                    .toLowerCase(Locale.ROOT)
                                + " "
                                + Quoting.name(
                                    object.key().name().isEmpty()
                                        ? object.key().database()
                                        : object.key().name())))
            .flatMap(names -> names)
            .toList();
    if (!taken.isEmpty()) {
      throw new StreamQException(
          StreamQException.Code.CONFLICT,
          "These names are taken: "
              + String.join(", ", taken)
              + ". Rename or drop what has them, or choose other queries with --query."
              + UNCHANGED);
    }
  }

  private String awaitStart(Query query) throws InterruptedException {
    transfer.doing("Starting " + Quoting.name(query.name()));
    services.await(query.id(), Services::isSteady);
    services.leadership().lookAgain(query.id());
    Query now = registry.byId(query.id()).orElse(query);
    return Quoting.name(query.name())
        + " is "
        + Status.of(now, services.leadership().observedJobs())
        + "."
        + (now.trouble().lastError() == null ? "" : " " + now.trouble().lastError());
  }

  /** They are only reported, since nothing here can tell whether the original still runs. */
  private Optional<String> openTransactions(Query original) {
    List<String> open = new ArrayList<>();
    for (KafkaCluster cluster : original.revision().transactionalClusters()) {
      try (TransactionAdmin admin =
          new TransactionAdmin(services.sources().clientProperties(cluster))) {
        admin.listOpen().stream()
            .filter(id -> TransactionIds.isOfQuery(id, original.id()))
            .forEach(open::add);
      } catch (BrokerException | StreamQException e) {
        return Optional.of(
            "  It is not known whether its original has open transactions. " + e.getMessage());
      }
    }
    return open.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "  Its original has open transactions: "
                + String.join(", ", open)
                + ". If the original is gone, they hide the new output from readers until they time out, by default after 15 minutes."
                + " To end one now, run Kafka's kafka-transactions.sh with forceTerminateTransaction --transactionalId ID.");
  }

  private static String repeats(BackedUpQuery saved) {
    return saved.entry().files().isEmpty()
        ? "It had no checkpoint."
        : "It goes on from its checkpoint of about "
            + Instant.ofEpochMilli(saved.entry().checkpointAt()).truncatedTo(ChronoUnit.SECONDS)
            + ", and writes again all that it has written since.";
  }
}
