package dev.streamq.parser;

import static java.util.stream.Collectors.joining;

import dev.streamq.ast.Body;
import dev.streamq.ast.Option;
import dev.streamq.ast.QueryStatement;
import dev.streamq.ast.SourceStatement;
import dev.streamq.ast.Statement;
import dev.streamq.ast.TopicName;
import dev.streamq.ast.TopicStatement;
import dev.streamq.ast.Value;
import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.parser.grammar.StreamQParser;
import dev.streamq.parser.grammar.StreamQParserBaseVisitor;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.misc.Interval;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/** Turns a parse tree into a {@link Statement}. */
final class AstBuilder extends StreamQParserBaseVisitor<Statement> {
  private static final int MAX_NAME_LENGTH = 255;

  @Override
  public Statement visitCreateQuery(StreamQParser.CreateQueryContext tree) {
    if (tree.REPLACE() != null && tree.ifNotExists() != null) {
      throw StreamQException.invalid(
          position(tree.ifNotExists()),
          "OR REPLACE and IF NOT EXISTS contradict each other. Remove one.");
    }
    return new QueryStatement.Create(
        name(tree.name()),
        tree.REPLACE() != null,
        tree.ifNotExists() != null,
        options(tree.optionList()),
        body(tree.body()));
  }

  @Override
  public Statement visitAlterQuery(StreamQParser.AlterQueryContext tree) {
    return new QueryStatement.Alter(
        name(tree.name()),
        tree.ifExists() != null,
        options(tree.optionList()),
        tree.body() == null ? null : body(tree.body()));
  }

  @Override
  public Statement visitDropQuery(StreamQParser.DropQueryContext tree) {
    return new QueryStatement.Drop(name(tree.name()), tree.ifExists() != null);
  }

  @Override
  public Statement visitShowQueries(StreamQParser.ShowQueriesContext tree) {
    return new QueryStatement.Show(
        tree.STRING() == null ? null : Tokens.string(tree.STRING().getSymbol()));
  }

  @Override
  public Statement visitShowCreate(StreamQParser.ShowCreateContext tree) {
    return new QueryStatement.ShowCreate(name(tree.name()), count("REVISION", tree.NUMBER()));
  }

  @Override
  public Statement visitDescribeQuery(StreamQParser.DescribeQueryContext tree) {
    return new QueryStatement.Describe(name(tree.name()));
  }

  @Override
  public Statement visitCreateSource(StreamQParser.CreateSourceContext tree) {
    return new SourceStatement.Create(
        name(tree.name()), tree.ifNotExists() != null, options(tree.optionList()));
  }

  @Override
  public Statement visitAlterSource(StreamQParser.AlterSourceContext tree) {
    return new SourceStatement.Alter(name(tree.name()), options(tree.optionList()));
  }

  @Override
  public Statement visitDropSource(StreamQParser.DropSourceContext tree) {
    return new SourceStatement.Drop(name(tree.name()), tree.ifExists() != null);
  }

  @Override
  public Statement visitShowSources(StreamQParser.ShowSourcesContext tree) {
    return new SourceStatement.Show();
  }

  @Override
  public Statement visitCreateTopic(StreamQParser.CreateTopicContext tree) {
    return new TopicStatement.Create(
        topic(tree.topic()), tree.ifNotExists() != null, options(tree.optionList()));
  }

  @Override
  public Statement visitDropTopic(StreamQParser.DropTopicContext tree) {
    return new TopicStatement.Drop(topic(tree.topic()), tree.ifExists() != null);
  }

  @Override
  public Statement visitShowTopics(StreamQParser.ShowTopicsContext tree) {
    return new TopicStatement.Show(tree.name() == null ? null : name(tree.name()));
  }

  @Override
  public Statement visitInsertMessages(StreamQParser.InsertMessagesContext tree) {
    return new TopicStatement.Insert(
        topic(tree.topic()),
        tree.message().stream()
            .map(
                message ->
                    Optional.ofNullable(message.STRING())
                        .map(text -> Tokens.bytes(text.getSymbol())))
            .toList());
  }

  @Override
  public Statement visitPreview(StreamQParser.PreviewContext tree) {
    return new TopicStatement.Preview(select(tree.select()), count("LIMIT", tree.NUMBER()));
  }

  private static Body body(StreamQParser.BodyContext tree) {
    String text =
        tree.start
            .getInputStream()
            .getText(Interval.of(tree.start.getStartIndex(), tree.stop.getStopIndex()));
    if (tree.FLINK_BODY() != null) {
      return new Body.FlinkSql(text, position(tree));
    }
    return new Body.Yql(
        text,
        tree.pragma().stream().map(AstBuilder::pragma).toList(),
        tree.insert().stream()
            .map(
                insert ->
                    new Body.Insert(
                        topic(insert.topic()),
                        options(insert.optionList()),
                        select(insert.select())))
            .toList());
  }

  private static Option pragma(StreamQParser.PragmaContext tree) {
    return new Option(
        tree.name().stream().map(AstBuilder::name).collect(joining(".")),
        tree.scalar() == null ? new Value.Plain("TRUE") : scalar(tree.scalar()),
        position(tree.name(0)));
  }

  private static Body.Select select(StreamQParser.SelectContext tree) {
    return tree.name() == null
        ? new Body.Select(null, position(tree), topic(tree.topic()))
        : new Body.Select(name(tree.name()), position(tree.name()), topic(tree.topic()));
  }

  private static List<Option> options(StreamQParser.@Nullable OptionListContext tree) {
    if (tree == null) {
      return List.of();
    }
    List<Option> options = tree.option().stream().map(AstBuilder::option).toList();
    Set<String> seen = new HashSet<>();
    for (Option option : options) {
      if (!seen.add(option.key())) {
        throw option.refused("The option " + option.name() + " is given twice. Remove one.");
      }
    }
    return options;
  }

  private static Option option(StreamQParser.OptionContext tree) {
    String name =
        tree.STRING() == null ? name(tree.name(0)) : Tokens.string(tree.STRING().getSymbol());
    Value value = scalar(tree.scalar());
    if (tree.OPEN() != null) {
      StreamQParser.NameContext inner = tree.name(tree.name().size() - 1);
      value = new Value.Nested(new Option(name(inner), value, position(inner)));
    }
    return new Option(name, value, position(tree));
  }

  private static Value scalar(StreamQParser.ScalarContext tree) {
    if (tree.STRING() == null) {
      return new Value.Plain(tree.name() == null ? tree.getText() : name(tree.name()));
    }
    String text = Tokens.string(tree.STRING().getSymbol());
    return tree.name() == null ? new Value.Plain(text) : new Value.Call(name(tree.name()), text);
  }

  private static @Nullable Integer count(String clause, @Nullable TerminalNode number) {
    return number == null
        ? null
        : new Option(clause, new Value.Plain(number.getText()), Tokens.position(number.getSymbol()))
            .count(999_999_999);
  }

  private static TopicName topic(StreamQParser.TopicContext tree) {
    return tree.DOT() == null
        ? new TopicName(null, name(tree.name(0)), position(tree))
        : new TopicName(name(tree.name(0)), name(tree.name(1)), position(tree));
  }

  private static String name(StreamQParser.NameContext tree) {
    String text = tree.getText();
    String name =
        tree.QUOTED_NAME() == null ? text : text.substring(1, text.length() - 1).replace("``", "`");
    if (name.isEmpty() || name.length() > MAX_NAME_LENGTH || name.indexOf(0) >= 0) {
      throw StreamQException.invalid(
          position(tree),
          "A name needs 1 to " + MAX_NAME_LENGTH + " characters, none of them NUL.");
    }
    return name;
  }

  private static SourcePosition position(ParserRuleContext tree) {
    return Tokens.position(tree.start);
  }
}
