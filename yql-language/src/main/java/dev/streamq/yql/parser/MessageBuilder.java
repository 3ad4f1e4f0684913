package dev.streamq.yql.parser;

import static java.util.stream.Collectors.joining;

import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Messages;
import dev.streamq.yql.ast.Messages.Part;
import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.Value;
import dev.streamq.yql.parser.grammar.StreamQLexer;
import dev.streamq.yql.parser.grammar.StreamQParser;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the parse trees of VALUES into {@link Messages}. */
final class MessageBuilder {
  private MessageBuilder() {}

  static Messages of(StreamQParser.MessagesContext tree) {
    return of(tree.nameList(), tree.message());
  }

  static Messages of(
      StreamQParser.@Nullable NameListContext columns, List<StreamQParser.MessageContext> rows) {
    List<Part> parts = columns == null ? List.of(Part.DATA) : parts(columns);
    return new Messages(parts, rows.stream().map(row -> message(parts, row)).toList());
  }

  private static List<Part> parts(StreamQParser.NameListContext columns) {
    List<Part> parts = new ArrayList<>();
    for (StreamQParser.NameContext column : columns.name()) {
      parts.add(
          Stream.of(Part.values())
              .filter(
                  part -> part.column().equalsIgnoreCase(Names.of(column)) && !parts.contains(part))
              .findAny()
              .orElseThrow(
                  () ->
                      StreamQException.invalid(
                          Tokens.position(column),
                          "The columns of a message are Key, Data, Partition, WriteTime and Headers. Name each at most once.")));
    }
    return parts;
  }

  private static Messages.Message message(List<Part> parts, StreamQParser.MessageContext row) {
    if (row.cell().size() != parts.size()) {
      throw StreamQException.invalid(
          Tokens.position(row),
          "This message has "
              + row.cell().size()
              + " values for the columns ("
              + parts.stream().map(Part::column).collect(joining(", "))
              + "). Name its columns before VALUES, as in (Key, Data).");
    }
    Map<Part, StreamQParser.CellContext> cells = new EnumMap<>(Part.class);
    for (int i = 0; i < parts.size(); i++) {
      if (row.cell(i).NULL() == null) {
        cells.put(parts.get(i), row.cell(i));
      }
    }
    StreamQParser.CellContext time = cells.get(Part.WRITE_TIME);
    return new Messages.Message(
        bytes(cells.get(Part.KEY)),
        bytes(cells.get(Part.DATA)),
        partition(cells.get(Part.PARTITION)),
        time == null
            ? null
            : new Option(
                Part.WRITE_TIME.column(),
                time.sum() == null ? new Value.Plain("") : OptionBuilder.sum(time.sum()),
                Tokens.position(time)),
        headers(cells.get(Part.HEADERS)),
        Tokens.position(row));
  }

  private static byte @Nullable [] bytes(StreamQParser.@Nullable CellContext cell) {
    if (cell == null) {
      return null;
    }
    if (!cell.start.equals(cell.stop) || cell.start.getType() != StreamQLexer.STRING) {
      throw StreamQException.invalid(
          Tokens.position(cell),
          "A message's key or data is a string or NULL. Put it in quotes, or between @@ and @@.");
    }
    return Tokens.bytes(cell.start);
  }

  private static @Nullable Integer partition(StreamQParser.@Nullable CellContext cell) {
    if (cell != null && !cell.getText().matches("[0-9]{1,4}")) {
      throw StreamQException.invalid(
          Tokens.position(cell), "A partition is a whole number from 0 to 9999.");
    }
    return cell == null ? null : Integer.valueOf(cell.getText());
  }

  private static List<Messages.Header> headers(StreamQParser.@Nullable CellContext cell) {
    if (cell == null) {
      return List.of();
    }
    if (cell.sum() != null) {
      throw StreamQException.invalid(
          Tokens.position(cell), "Write headers as {\"name\": \"value\", ...}.");
    }
    return cell.header().stream()
        .map(
            header ->
                new Messages.Header(
                    Tokens.string(header.start),
                    header.NULL() == null ? Tokens.bytes(header.stop) : null))
        .toList();
  }
}
