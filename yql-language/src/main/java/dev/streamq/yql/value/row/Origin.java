package dev.streamq.yql.value.row;

import static java.util.stream.Collectors.joining;

import dev.streamq.yql.value.Keys;
import dev.streamq.yql.value.Texts;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a row came from, so that whatever happens to it can be traced. */
public sealed interface Origin {
  Origin NONE = new None();

  /** {@code topics} has the topic of each of the plan's inputs. */
  String describe(List<String> topics);

  /** Values that no other origin has. */
  Object[] identity();

  /**
   * A message of one of the plan's inputs.
   *
   * @param matched the topic's name if the input is a pattern, and otherwise null
   * @param message it is dropped on the way into a window
   */
  record Message(
      int input,
      @Nullable String matched,
      int partition,
      long offset,
      @Nullable SourceMessage message)
      implements Origin {
    public String topicAmong(List<String> topics) {
      return matched == null ? topics.get(input) : matched;
    }

    public Message withoutBytes() {
      return new Message(input, matched, partition, offset, null);
    }

    @Override
    public String describe(List<String> topics) {
      return "the message at offset "
          + offset
          + " of topic '"
          + topicAmong(topics)
          + "', partition "
          + partition;
    }

    @Override
    public Object[] identity() {
      return matched == null
          ? new Object[] {(long) input, (long) partition, offset}
          : new Object[] {(long) input, (long) partition, offset, Texts.bytes(matched)};
    }
  }

  /** {@code key} is as {@link Keys} makes it. A {@code partial} window may lack rows. */
  record Window(String key, long endMillis, boolean partial) implements Origin {
    @Override
    public String describe(List<String> topics) {
      return "the window that ends at "
          + Instant.ofEpochMilli(endMillis)
          + (Keys.decode(key).length == 0 ? "" : ", for the key " + describeKey(key));
    }

    public static String describeKey(String key) {
      return text(Keys.decode(key));
    }

    @Override
    public Object[] identity() {
      return new Object[] {Texts.fromRaw(key), endMillis};
    }

    private static String text(@Nullable Object value) {
      if (value instanceof Object[] items) {
        return Arrays.stream(items).map(Window::text).collect(joining(", ", "(", ")"));
      }
      return value instanceof byte[] bytes
          ? Texts.quote(Texts.string(bytes))
          : String.valueOf(value);
    }
  }

  /**
   * A row that Flink SQL has computed from several messages. {@code name} gives its key or values.
   */
  record Computed(String name) implements Origin {
    @Override
    public String describe(List<String> topics) {
      return name;
    }

    @Override
    public Object[] identity() {
      return new Object[] {Texts.bytes(name)};
    }
  }

  /** A row of a table, or of a SELECT without FROM. */
  record None() implements Origin {
    @Override
    public String describe(List<String> topics) {
      return "a row";
    }

    @Override
    public Object[] identity() {
      return new Object[0];
    }
  }
}
