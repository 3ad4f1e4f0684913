package dev.streamq.yql.parser;

import static java.util.Objects.requireNonNull;

import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.TestCase;
import dev.streamq.yql.ast.Value;
import dev.streamq.yql.parser.grammar.StreamQLexer;
import dev.streamq.yql.parser.grammar.StreamQParser;
import dev.streamq.yql.parser.grammar.StreamQParserBaseVisitor;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Turns the parse tree of a TEST into a {@link TestCase}. */
final class TestBuilder extends StreamQParserBaseVisitor<TestCase.Action> {
  private static final Duration LONGEST_WAIT = Duration.ofDays(3650);

  TestCase test(StreamQParser.WholeTestContext tree) {
    List<StreamQParser.TestStepContext> steps = tree.testSteps().testStep();
    if (steps.stream().noneMatch(step -> step.start.getType() == StreamQLexer.ASSERT)) {
      throw StreamQException.invalid(
          Tokens.position(tree), "This test asserts nothing. Add an ASSERT.");
    }
    return new TestCase(
        Tokens.string(tree.STRING().getSymbol()),
        tree.name().stream().map(Names::located).toList(),
        OptionBuilder.options(tree.optionList()),
        steps.stream().map(step -> new TestCase.Step(visit(step), Tokens.position(step))).toList(),
        Tokens.position(tree));
  }

  @Override
  public TestCase.Action visitGiveMessages(StreamQParser.GiveMessagesContext tree) {
    return new TestCase.GiveMessages(
        AstBuilder.topic(tree.topic()), MessageBuilder.of(tree.messages()));
  }

  @Override
  public TestCase.Action visitGiveRows(StreamQParser.GiveRowsContext tree) {
    return new TestCase.GiveRows(Names.of(tree.name()), rows(tree.rows()));
  }

  @Override
  public TestCase.Action visitPassTime(StreamQParser.PassTimeContext tree) {
    return new TestCase.PassTime(
        OptionBuilder.option("WAIT", tree.scalar()).duration(Duration.ofMillis(1), LONGEST_WAIT));
  }

  @Override
  public TestCase.Action visitAssertTopic(StreamQParser.AssertTopicContext tree) {
    return new TestCase.AssertTopic(
        AstBuilder.topic(tree.topic()),
        tree.messages() == null
            ? MessageBuilder.of(null, List.of())
            : MessageBuilder.of(tree.messages()));
  }

  @Override
  public TestCase.Action visitAssertTable(StreamQParser.AssertTableContext tree) {
    return new TestCase.AssertTable(
        Names.of(tree.name()), tree.rows() == null ? List.of() : rows(tree.rows()));
  }

  @Override
  public TestCase.Action visitAssertEvents(StreamQParser.AssertEventsContext tree) {
    String kind =
        new Option(
                "The kind of event",
                new Value.Plain(Names.of(tree.name())),
                Tokens.position(tree.name()))
            .choice(
                Stream.of(TestCase.EventKind.values())
                    .map(TestCase.EventKind::name)
                    .toArray(String[]::new));
    return new TestCase.AssertEvents(
        TestCase.EventKind.valueOf(kind),
        tree.NUMBER().getText().equals("0")
            ? 0
            : requireNonNull(OptionBuilder.count("A count above 0", tree.NUMBER())));
  }

  @Override
  public TestCase.Action visitAssertFailed(StreamQParser.AssertFailedContext tree) {
    return new TestCase.AssertFailed(
        tree.STRING() == null ? "" : Tokens.string(tree.STRING().getSymbol()));
  }

  private static List<String> rows(StreamQParser.RowsContext tree) {
    return tree.STRING().stream().map(row -> Tokens.string(row.getSymbol())).toList();
  }
}
