package dev.streamq.it.conformance;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.streamq.cluster.Cluster;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Which package may know which. */
class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("test-classes"))
          .importPackages("dev.streamq");
  private static final String[] STANDALONE = {
    "dev.streamq.cli..", "dev.streamq.embedded..", "dev.streamq.shell..", "dev.streamq.demo.."
  };

  @Test
  void packagesHaveNoCycles() {
    slices().matching("dev.streamq.(*)..").should().beFreeOfCycles().check(PRODUCT);
    slices().matching("dev.streamq.connector.(*)..").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void onlyTheStandaloneCommandKnowsTheBroker() {
    noClasses()
        .that()
        .resideOutsideOfPackages(STANDALONE)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("kafka..", "org.apache.kafka.server..", "org.apache.kafka.metadata..")
        .check(PRODUCT);
  }

  @Test
  void theParserKnowsNothingOfPlansOrFlink() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.streamq.parser..", "dev.streamq.ast..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("dev.streamq.plan..", "dev.streamq.connector..", "org.apache.flink..")
        .check(PRODUCT);
  }

  @Test
  void plansKnowNothingOfJobs() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.streamq.plan..", "dev.streamq.yql..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "dev.streamq.job..", "dev.streamq.checkpoint..", "dev.streamq.cluster..")
        .check(PRODUCT);
  }

  @Test
  void statementsNeverStartOrEndAJob() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "dev.streamq.statement..",
            "dev.streamq.status..",
            "dev.streamq.monitor..",
            "dev.streamq.console..",
            "dev.streamq.deploy..",
            "dev.streamq.registry..")
        .should()
        .callMethodWhere(
            DescribedPredicate.describe(
                "a job is started or ended",
                call ->
                    call.getTargetOwner().isAssignableTo(Cluster.class)
                        && Set.of("submit", "stop", "cancel").contains(call.getName())))
        .check(PRODUCT);
  }

  @Test
  void flinksInternalsStayInTheirAdapters() {
    onlyIn("org.apache.flink.runtime.checkpoint..", "SnapshotReader");
    onlyIn(
        "org.apache.flink.runtime.state..",
        "SnapshotReader|KeyedStore|WindowOperator|LedgerOperator|StockJdbcSink");
    onlyIn("org.apache.flink.table.runtime..", "Tables");
    onlyIn("org.apache.flink.table.delegation..", "TableInternals");
    onlyIn("org.apache.flink.table.gateway.service..", "StatementInterceptor|Sessions|Servers");
    onlyIn("org.apache.flink.connector.kafka.sink.internal..", "Transactions");
    onlyIn("org.apache.flink.runtime.rest.messages..", "RestCluster|FailureHistory|JobProbe");
    onlyIn("org.apache.flink.runtime.rest.handler..", "RoutedRestEndpoint");
    onlyIn("org.apache.flink.shaded.netty4..", "RoutedRestEndpoint|GuardFactory|RestCluster");
  }

  @Test
  void nothingCommitsAnOffset() {
    noClasses()
        .should()
        .callMethodWhere(
            DescribedPredicate.describe(
                "a consumer commits or joins a group",
                call ->
                    call.getTargetOwner().getPackageName().startsWith("org.apache.kafka")
                        && Set.of(
                                "commitSync",
                                "commitAsync",
                                "subscribe",
                                "sendOffsetsToTransaction")
                            .contains(call.getName())))
        .check(PRODUCT);
  }

  private static void onlyIn(String internals, String adapters) {
    noClasses()
        .that()
        .haveNameNotMatching(".*\\.(" + adapters + ")(\\$.*)?")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(internals)
        .check(PRODUCT);
  }
}
