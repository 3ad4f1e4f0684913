package dev.streamq.yql.ast;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamq.error.SourcePosition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a VALUES that lists messages. Each has only the {@code parts} that the statement
 * names.
 */
public record Messages(List<Part> parts, List<Message> rows) {
  /** Messages that have only these texts. */
  public static Messages ofData(List<String> texts) {
    return new Messages(
        List.of(Part.DATA),
        texts.stream()
            .map(
                text ->
                    new Message(
                        null,
                        text.getBytes(UTF_8),
                        null,
                        null,
                        List.of(),
                        new SourcePosition(1, 1)))
            .toList());
  }

  /** A part of a message, which a statement names as a column. */
  public enum Part {
    KEY("Key"),
    DATA("Data"),
    PARTITION("Partition"),
    WRITE_TIME("WriteTime"),
    HEADERS("Headers");

    private final String column;

    Part(String column) {
      this.column = column;
    }

    public String column() {
      return column;
    }
  }

  /** One of a message's headers. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  public record Header(String name, byte @Nullable [] value) {}

  /**
   * One message.
   *
   * @param data null for a tombstone
   * @param writeTime it may depend on the clock, and so is not yet an instant
   */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  public record Message(
      byte @Nullable [] key,
      byte @Nullable [] data,
      @Nullable Integer partition,
      @Nullable Option writeTime,
      List<Header> headers,
      SourcePosition position) {}
}
