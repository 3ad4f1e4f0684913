package dev.streamq.yql.parser;

import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Body;
import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.ast.SourceStatement;
import dev.streamq.yql.ast.Statement;
import dev.streamq.yql.ast.TopicName;
import dev.streamq.yql.ast.TopicStatement;
import dev.streamq.yql.ast.Value;
import dev.streamq.yql.parser.grammar.StreamQParser;
import dev.streamq.yql.parser.grammar.StreamQParserBaseVisitor;
import java.util.stream.Stream;

/** Turns a parse tree into a {@link Statement}. */
final class AstBuilder extends StreamQParserBaseVisitor<Statement> {

  @Override
  public Statement visitCreateQuery(StreamQParser.CreateQueryContext tree) {
    if (tree.REPLACE() != null && tree.ifNotExists() != null) {
      throw StreamQException.invalid(
          Tokens.position(tree.ifNotExists()),
          "OR REPLACE and IF NOT EXISTS contradict each other. Remove one.");
    }
    return new QueryStatement.Create(
        Names.of(tree.name()),
        tree.REPLACE() != null,
        tree.ifNotExists() != null,
        OptionBuilder.options(tree.optionList()),
        body(tree.body()));
  }

  @Override
  public Statement visitAlterQuery(StreamQParser.AlterQueryContext tree) {
    return new QueryStatement.Alter(
        Names.of(tree.name()),
        tree.ifExists() != null,
        OptionBuilder.options(tree.optionList()),
        tree.body() == null ? null : body(tree.body()));
  }

  @Override
  public Statement visitRenameQuery(StreamQParser.RenameQueryContext tree) {
    return new QueryStatement.Rename(
        Names.of(tree.name(0)), tree.ifExists() != null, Names.of(tree.name(1)));
  }

  @Override
  public Statement visitCancelChange(StreamQParser.CancelChangeContext tree) {
    return new QueryStatement.CancelChange(Names.of(tree.name()), tree.ifExists() != null);
  }

  @Override
  public Statement visitSkipBadRecord(StreamQParser.SkipBadRecordContext tree) {
    return new QueryStatement.SkipBadRecord(Names.of(tree.name()), tree.ifExists() != null);
  }

  @Override
  public Statement visitExplain(StreamQParser.ExplainContext tree) {
    return new QueryStatement.Explain((QueryStatement) visit(tree.change()));
  }

  @Override
  public Statement visitShowEvents(StreamQParser.ShowEventsContext tree) {
    return new QueryStatement.ShowEvents(Names.of(tree.name()));
  }

  @Override
  public Statement visitRedrive(StreamQParser.RedriveContext tree) {
    return new QueryStatement.Redrive(Names.of(tree.name()), tree.ifExists() != null);
  }

  @Override
  public Statement visitShowCheckpoints(StreamQParser.ShowCheckpointsContext tree) {
    return new QueryStatement.ShowCheckpoints(Names.of(tree.name()));
  }

  @Override
  public Statement visitShowState(StreamQParser.ShowStateContext tree) {
    return new QueryStatement.ShowState(Names.of(tree.name()), new YqlBuilder().blockOf(tree));
  }

  @Override
  public Statement visitDropQuery(StreamQParser.DropQueryContext tree) {
    return new QueryStatement.Drop(Names.of(tree.name()), tree.ifExists() != null);
  }

  @Override
  public Statement visitShowQueries(StreamQParser.ShowQueriesContext tree) {
    return new QueryStatement.Show(
        tree.STRING() == null ? null : Tokens.string(tree.STRING().getSymbol()));
  }

  @Override
  public Statement visitShowCreate(StreamQParser.ShowCreateContext tree) {
    return new QueryStatement.ShowCreate(
        Names.of(tree.name()), OptionBuilder.count("REVISION", tree.NUMBER()));
  }

  @Override
  public Statement visitDescribeQuery(StreamQParser.DescribeQueryContext tree) {
    return new QueryStatement.Describe(Names.of(tree.name()));
  }

  @Override
  public Statement visitCreateSource(StreamQParser.CreateSourceContext tree) {
    return new SourceStatement.Create(
        Names.of(tree.name()),
        tree.REPLACE() != null,
        tree.ifNotExists() != null,
        OptionBuilder.options(tree.optionList()));
  }

  @Override
  public Statement visitAlterSource(StreamQParser.AlterSourceContext tree) {
    return new SourceStatement.Alter(
        Names.of(tree.name()), OptionBuilder.options(tree.optionList()));
  }

  @Override
  public Statement visitDropSource(StreamQParser.DropSourceContext tree) {
    return new SourceStatement.Drop(Names.of(tree.name()), tree.ifExists() != null);
  }

  @Override
  public Statement visitShowSources(StreamQParser.ShowSourcesContext tree) {
    return new SourceStatement.Show();
  }

  @Override
  public Statement visitCreateTopic(StreamQParser.CreateTopicContext tree) {
    return new TopicStatement.Create(
        topic(tree.topic()),
        tree.ifNotExists() != null,
        Stream.concat(
                Stream.ofNullable(tree.consumers())
                    .map(
                        list -> new Option("CONSUMER", new Value.Plain(""), Tokens.position(list))),
                OptionBuilder.options(tree.optionList()).stream())
            .toList());
  }

  @Override
  public Statement visitAlterTopic(StreamQParser.AlterTopicContext tree) {
    return new TopicStatement.Alter(topic(tree.topic()), OptionBuilder.options(tree.optionList()));
  }

  @Override
  public Statement visitDropTopic(StreamQParser.DropTopicContext tree) {
    return new TopicStatement.Drop(topic(tree.topic()), tree.ifExists() != null);
  }

  @Override
  public Statement visitDescribeTopic(StreamQParser.DescribeTopicContext tree) {
    return new TopicStatement.Describe(topic(tree.topic()));
  }

  @Override
  public Statement visitShowTopics(StreamQParser.ShowTopicsContext tree) {
    return new TopicStatement.Show(tree.name() == null ? null : Names.of(tree.name()));
  }

  @Override
  public Statement visitInsertMessages(StreamQParser.InsertMessagesContext tree) {
    StreamQParser.NewMessagesContext insert = tree.newMessages();
    return new TopicStatement.Insert(
        topic(insert.topic()),
        insert.messages() == null
            ? MessageBuilder.of(null, insert.message())
            : MessageBuilder.of(insert.messages()));
  }

  @Override
  public Statement visitPreview(StreamQParser.PreviewContext tree) {
    YqlBuilder yql = new YqlBuilder();
    return new TopicStatement.Preview(
        tree.block() == null ? yql.blockOf(tree.query()) : yql.block(tree.block()));
  }

  @Override
  public Statement visitViewQuery(StreamQParser.ViewQueryContext tree) {
    return new TopicStatement.Preview(new YqlBuilder().blockOf(tree.query()));
  }

  private static Body body(StreamQParser.BodyContext tree) {
    return tree.block() == null
        ? new Body.FlinkSql(Tokens.text(tree), Tokens.position(tree))
        : new YqlBuilder().block(tree.block());
  }

  static TopicName topic(StreamQParser.TopicContext tree) {
    return tree.DOT() == null
        ? new TopicName(null, Names.of(tree.name(0)), Tokens.position(tree))
        : new TopicName(Names.of(tree.name(0)), Names.of(tree.name(1)), Tokens.position(tree));
  }
}
