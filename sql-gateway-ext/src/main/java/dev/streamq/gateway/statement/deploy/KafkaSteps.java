package dev.streamq.gateway.statement.deploy;

import dev.streamq.gateway.statement.Services;
import dev.streamq.gateway.statement.SourceStatements;
import dev.streamq.job.compile.QueryCompiler;
import dev.streamq.job.kafka.DataSource;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.kafka.Topics;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.ast.SourceStatement;
import dev.streamq.yql.ast.TopicName;
import dev.streamq.yql.ast.TopicStatement;
import dev.streamq.yql.plan.KafkaCluster;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The steps for a folder's data sources and topics. */
final class KafkaSteps {
  private final List<Step> steps = new ArrayList<>();
  private final Set<List<String>> planned = new HashSet<>();
  private DataSources sources;

  KafkaSteps(Services services, Folder folder) {
    sources = services.sources();
    folder.sources.forEach(
        entry -> folder.check(entry.declaration(), () -> addSource(services, entry)));
    folder.topics.forEach(entry -> folder.check(entry.declaration(), () -> addTopic(entry)));
  }

  List<Step> steps() {
    return steps;
  }

  /** As they will be after the steps. */
  DataSources sources() {
    return sources;
  }

  /** Whether a step creates the topic. */
  boolean isPlanned(KafkaCluster cluster, String topic) {
    return planned.contains(identity(cluster, topic));
  }

  private void addSource(Services services, Folder.Entry<SourceStatement.Create> entry) {
    DataSource wanted = DataSource.create(entry.parsed());
    sources.requireSecretsOf(wanted);
    Optional<DataSource> current = services.registry().dataSource(wanted.name());
    sources = sources.with(wanted);
    if (current.filter(source -> !source.equals(wanted)).isPresent()) {
      SourceStatements.requireUsersCanFollow(
          services, wanted, new QueryCompiler(services.jobs(), sources));
    }
    steps.add(
        Step.of(
            "data source",
            wanted.name(),
            entry.declaration(),
            current.map(KafkaSteps::text).orElse(""),
            text(wanted),
            List.of(
                "CREATE OR REPLACE EXTERNAL DATA SOURCE "
                    + Quoting.name(wanted.name())
                    + " WITH ("
                    + String.join(", ", wanted.sql())
                    + ")")));
  }

  private static String text(DataSource source) {
    return String.join("\n", source.sql());
  }

  /** Several files may name one topic, and one that exists is left as it is. */
  private void addTopic(Folder.Entry<TopicStatement.Create> entry) {
    TopicName topic = entry.parsed().topic();
    if (new Topics(sources).isMissing(topic, entry.parsed().options())
        && planned.add(identity(KafkaCluster.of(topic.source()), topic.name()))) {
      String text = entry.declaration().statement().text();
      steps.add(Step.of("topic", topic.toString(), entry.declaration(), "", text, List.of(text)));
    }
  }

  private List<String> identity(KafkaCluster cluster, String topic) {
    return List.of(sources.address(cluster), topic);
  }
}
