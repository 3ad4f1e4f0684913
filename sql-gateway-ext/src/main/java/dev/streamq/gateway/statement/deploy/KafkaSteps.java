package dev.streamq.gateway.statement.deploy;

import dev.streamq.gateway.statement.Services;
import dev.streamq.gateway.statement.SourceStatements;
import dev.streamq.job.compile.QueryCompiler;
import dev.streamq.job.folder.Folder;
import dev.streamq.job.kafka.DataSource;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.kafka.TopicChange;
import dev.streamq.job.kafka.TopicDefinition;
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

  KafkaSteps(Services services, Folder folder, boolean force) {
    sources = services.sources();
    folder.sources.forEach(
        entry -> folder.check(entry.declaration(), () -> addSource(services, entry)));
    folder.topics.forEach(entry -> folder.check(entry.declaration(), () -> addTopic(entry, force)));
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

  private void addTopic(Folder.Entry<TopicStatement.Create> entry, boolean force) {
    TopicName topic = entry.parsed().topic();
    TopicDefinition wanted = TopicDefinition.of(entry.parsed().options());
    Topics topics = new Topics(sources);
    if (!topics.isMissing(topic, wanted)) {
      if (!wanted.isEmpty()) {
        addChange(entry, topics.compare(topic, wanted), force);
      }
    } else if (planned.add(identity(KafkaCluster.of(topic.source()), topic.name()))) {
      String text = entry.declaration().statement().text();
      steps.add(
          Step.of(Step.TOPIC, topic.toString(), entry.declaration(), "", text, List.of(text)));
    }
  }

  private void addChange(
      Folder.Entry<TopicStatement.Create> entry, TopicChange change, boolean force) {
    TopicName topic = entry.parsed().topic();
    List<String> remarks = new ArrayList<>(change.losses());
    Step.Action action = change.to().isEmpty() ? Step.Action.KEEP : Step.Action.CHANGE;
    if (!force && !change.losses().isEmpty()) {
      action = Step.Action.REFUSE;
      remarks.add("To keep them, write what the topic has now into the file.");
    }
    if (change.to().partitions() != null) {
      remarks.add(
          "Producers will send some keys to other partitions than before, so a key's old and new messages may be read out of order.");
    }
    remarks.addAll(change.impossible());
    String alter =
        "ALTER TOPIC "
            + (topic.source() == null ? "" : Quoting.name(topic.source()) + ".")
            + Quoting.name(topic.name())
            + " SET ("
            + String.join(", ", change.to().sql())
            + (force ? ", FORCE = TRUE)" : ")");
    steps.add(
        new Step(
            action,
            Step.TOPIC,
            topic.toString(),
            entry.declaration().place(),
            "",
            String.join(" ", remarks),
            String.join("\n", change.from().sql()),
            String.join("\n", change.to().sql()),
            action == Step.Action.CHANGE ? List.of(alter) : List.of(),
            0));
  }

  private List<String> identity(KafkaCluster cluster, String topic) {
    return List.of(sources.address(cluster), topic);
  }
}
