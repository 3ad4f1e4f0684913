package dev.streamq.yql.parser;

import static java.util.stream.Collectors.joining;

import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.Value;
import dev.streamq.yql.parser.grammar.StreamQLexer;
import dev.streamq.yql.parser.grammar.StreamQParser;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/** Turns the parse trees of options into {@link Option}s. */
final class OptionBuilder {
  private OptionBuilder() {}

  static List<Option> options(StreamQParser.@Nullable OptionListContext tree) {
    if (tree == null) {
      return List.of();
    }
    List<Option> options = tree.option().stream().map(OptionBuilder::option).toList();
    Set<String> seen = new HashSet<>();
    for (Option option : options) {
      if (!seen.add(option.key())) {
        throw option.refused("The option " + option.name() + " is given twice. Remove one.");
      }
    }
    return options;
  }

  static Option pragma(StreamQParser.PragmaContext tree) {
    return new Option(
        tree.name().stream().map(Names::of).collect(joining(".")),
        tree.scalar().isEmpty() ? new Value.Plain("TRUE") : scalar(tree.scalar(0)),
        Tokens.position(tree.name(0)));
  }

  static @Nullable Integer count(String clause, @Nullable TerminalNode number) {
    return number == null
        ? null
        : new Option(clause, new Value.Plain(number.getText()), Tokens.position(number.getSymbol()))
            .count(999_999_999);
  }

  static Option option(StreamQParser.OptionContext tree) {
    Value value = sum(tree.sum());
    if (tree.OPEN() != null) {
      StreamQParser.NameContext inner = tree.name(tree.name().size() - 1);
      value = new Value.Nested(new Option(Names.of(inner), value, Tokens.position(inner)));
    }
    return new Option(Names.of(tree), value, Tokens.position(tree));
  }

  static Option option(String name, StreamQParser.ScalarContext tree) {
    return new Option(name, scalar(tree), Tokens.position(tree));
  }

  static Value sum(StreamQParser.SumContext tree) {
    List<Value> terms = tree.scalar().stream().map(OptionBuilder::scalar).toList();
    return terms.size() == 1
        ? terms.get(0)
        : new Value.Sum(
            terms, tree.signs.stream().map(sign -> sign.getType() == StreamQLexer.MINUS).toList());
  }

  private static Value scalar(StreamQParser.ScalarContext tree) {
    if (tree.OPEN() != null && tree.STRING() == null) {
      return new Value.Call(Names.of(tree.name(0)), "");
    }
    if (tree.STRING() == null) {
      return new Value.Plain(
          tree.name().isEmpty()
              ? tree.getText()
              : tree.name().stream().map(Names::of).collect(joining(".")));
    }
    String text = Tokens.string(tree.STRING().getSymbol());
    return tree.name().isEmpty()
        ? new Value.Plain(text)
        : new Value.Call(Names.of(tree.name(0)), text);
  }
}
