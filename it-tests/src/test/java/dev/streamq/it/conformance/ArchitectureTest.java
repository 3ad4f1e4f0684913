package dev.streamq.it.conformance;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.streamq.job.cluster.Cluster;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which package may know which. */
class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(
              location -> !location.contains("test-classes") && !location.contains("-tests.jar"))
          .importPackages("dev.streamq");

  @Test
  void eachModuleUsesOnlyThoseBeforeIt() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("connector")
        .definedBy("dev.streamq.connector..")
        .layer("language")
        .definedBy("dev.streamq.yql..", "dev.streamq.error..")
        .layer("runtime")
        .definedBy("dev.streamq.runtime..")
        .layer("job")
        .definedBy("dev.streamq.job..")
        .layer("gateway")
        .definedBy("dev.streamq.gateway..")
        .layer("standalone")
        .definedBy("dev.streamq.standalone..")
        .whereLayer("connector")
        .mayNotAccessAnyLayer()
        .whereLayer("language")
        .mayNotAccessAnyLayer()
        .whereLayer("runtime")
        .mayOnlyAccessLayers("connector", "language")
        .whereLayer("job")
        .mayOnlyAccessLayers("connector", "language", "runtime")
        .whereLayer("standalone")
        .mayNotBeAccessedByAnyLayer()
        .ensureAllClassesAreContainedInArchitecture()
        .check(PRODUCT);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"connector", "yql", "runtime", "job", "job.state", "gateway", "standalone"})
  void packagesHaveNoCycles(String parent) {
    slices().matching("dev.streamq." + parent + ".(*)..").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void noPackageIsSplitBetweenJars() {
    Map<String, Set<String>> jars =
        PRODUCT.stream()
            .collect(
                groupingBy(
                    JavaClass::getPackageName,
                    Collectors.mapping(
                        type ->
                            type.getSource()
                                .orElseThrow()
                                .getUri()
                                .toString()
                                .replaceFirst("/dev/streamq/[^!]*$", ""),
                        toSet())));
    assertThat(jars)
        .isNotEmpty()
        .allSatisfy((name, places) -> assertThat(places).as(name).hasSize(1));
  }

  @Test
  void theLanguageKnowsNeitherFlinkNorKafka() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.streamq.yql..", "dev.streamq.error..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.flink..", "org.apache.kafka..")
        .check(PRODUCT);
  }

  @Test
  void onlyTheStandaloneCommandKnowsTheBroker() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.streamq.standalone..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("kafka..", "org.apache.kafka.server..", "org.apache.kafka.metadata..")
        .check(PRODUCT);
  }

  @Test
  void theParserKnowsNothingOfPlans() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.streamq.yql.parser..", "dev.streamq.yql.ast..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.streamq.yql.plan..")
        .check(PRODUCT);
  }

  @Test
  void statementsNeverStartOrEndAJob() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "dev.streamq.gateway.statement..",
            "dev.streamq.gateway.status..",
            "dev.streamq.gateway.console..",
            "dev.streamq.gateway.registry..")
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
    onlyIn(
        "org.apache.flink.runtime.checkpoint..",
        "SnapshotReader|PortableMetadata|WindowSnapshot|Guard|RetainedCheckpoints|ApplicationCluster");
    onlyIn(
        "org.apache.flink.runtime.state..",
        "SnapshotReader|PortableMetadata|WindowSnapshot|LimitFunction|RedriveOperator|KeyedStore|WindowOperator|LedgerOperator|StockJdbcSink|Guard|OperatorInternals|OpenSessions|CollectResult|ReleaseResult");
    onlyIn("org.apache.flink.runtime.metrics.groups..", "CommitterGauge|OperatorInternals");
    onlyIn(
        "org.apache.flink.table.runtime..",
        "Tables|OperatorInternals|OpenSessions|ResultShape|HeldRows|TimeShape");
    onlyIn("org.apache.flink.table.delegation..", "TableInternals");
    onlyIn(
        "org.apache.flink.table.gateway.service..",
        "StatementInterceptor|ResultFetchers|Sessions|Servers");
    onlyIn("org.apache.flink.connector.kafka.sink.internal..", "TransactionInternals");
    onlyIn("org.apache.kafka.clients.producer.internals..", "ProducerInternals");
    onlyIn("org.apache.flink.runtime.dispatcher..", "ApplicationCluster");
    onlyIn("org.apache.flink.runtime.source..", "ReaderEvents");
    onlyIn("org.apache.flink.runtime.rest.messages..", "RestCluster|FailureHistory|JobProbe");
    onlyIn("org.apache.flink.runtime.rest.handler..", "RoutedRestEndpoint|RestCluster");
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
