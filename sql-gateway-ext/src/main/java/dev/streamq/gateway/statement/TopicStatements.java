package dev.streamq.gateway.statement;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.config.TopicPatterns;
import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Query;
import dev.streamq.job.compile.TopicSummary;
import dev.streamq.job.flinksql.FlinkSqlSession;
import dev.streamq.job.kafka.TopicDefinition;
import dev.streamq.job.kafka.Topics;
import dev.streamq.job.options.Outputs;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.ast.TopicName;
import dev.streamq.yql.ast.TopicStatement;
import dev.streamq.yql.plan.KafkaCluster;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The statements on topics and their messages. */
final class TopicStatements {
  private static final List<Result.Field> TOPICS =
      List.of(Result.text("name"), Result.integer("partitions"));

  private static final List<Result.Field> DESCRIPTION =
      List.of(Result.text("format"), Result.text("schema"), Result.text("statement"));

  private final Services services;
  private final Supplier<FlinkSqlSession> session;
  private final Topics topics;

  TopicStatements(Services services, Supplier<FlinkSqlSession> session) {
    this.services = services;
    this.session = session;
    this.topics = new Topics(services.sources());
  }

  Result run(TopicStatement statement) throws InterruptedException {
    if (statement instanceof TopicStatement.Show show) {
      return new Result(
          TOPICS,
          topics.list(show.source()).stream()
              .map(topic -> Result.row(topic.name(), topic.partitionCount()))
              .toList());
    }
    if (statement instanceof TopicStatement.Preview preview) {
      return new PreviewStatement(services, session.get()).run(preview.body());
    }
    if (statement instanceof TopicStatement.Describe describe) {
      TopicSummary found = TopicSummary.of(describe.topic(), services.sources());
      return new Result(
          DESCRIPTION,
          List.of(Result.row(found.format().title(), found.schema(), found.statement())));
    }
    if (statement instanceof TopicStatement.Create create) {
      topics.create(create.topic(), create.options(), create.ifNotExists());
      return Result.noting(create.options(), TopicDefinition::hasNoEffect);
    }
    if (statement instanceof TopicStatement.Alter alter) {
      Map<Boolean, List<Option>> byForce =
          alter.options().stream()
              .collect(Collectors.partitioningBy(option -> option.key().equals("FORCE")));
      topics.alter(
          alter.topic(),
          TopicDefinition.of(requireNonNull(byForce.get(false))),
          requireNonNull(byForce.get(true)).stream().anyMatch(Option::flag));
      return Result.noting(alter.options(), TopicDefinition::hasNoEffect);
    }
    if (statement instanceof TopicStatement.Drop drop) {
      requireUnused(drop.topic());
      topics.drop(drop.topic(), drop.ifExists());
    } else if (statement instanceof TopicStatement.Insert insert) {
      topics.insert(insert.topic(), insert.messages());
    }
    return Result.OK;
  }

  /** A stopped query counts too, since it would go on from its offsets. */
  private void requireUnused(TopicName topic) {
    List<String> users =
        services.registry().all().stream()
            .filter(query -> query.isKept() && uses(query, topic))
            .map(query -> Quoting.name(query.name()))
            .toList();
    if (!users.isEmpty() && topics.exists(topic)) {
      throw new StreamQException(
          StreamQException.Code.CONFLICT,
          "The topic "
              + topic
              + " is used by the streaming "
              + (users.size() == 1 ? "query " : "queries ")
              + String.join(", ", users)
              + ". Drop or change "
              + (users.size() == 1 ? "it" : "them")
              + " first.");
    }
  }

  private boolean uses(Query query, TopicName topic) {
    return Stream.of(query.revision(), query.latestRevision())
        .map(revision -> services.registry().definition(query.id(), revision.number()))
        .anyMatch(
            definition ->
                definition
                    .readablePlan()
                    .filter(
                        plan ->
                            plan.reads().stream()
                                    .anyMatch(read -> isAmong(topic, read.cluster(), read.topics()))
                                || new Outputs(
                                        plan,
                                        definition.readableOptions().orElse(QueryOptions.DEFAULTS))
                                    .all().stream()
                                        .anyMatch(
                                            write ->
                                                isAmong(topic, write.cluster(), write.topics())))
                    .isPresent());
  }

  private boolean isAmong(TopicName topic, KafkaCluster cluster, List<String> names) {
    return TopicPatterns.cover(names, topic.name()) && topics.isOn(topic, cluster);
  }
}
