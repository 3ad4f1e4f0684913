package dev.streamq.runtime.skip;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamq.connector.config.TopicId;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@link DeadLetters} has written. Anyone may write to that topic, so no header is taken
 * for granted.
 */
record DeadLetter(ConsumerRecord<byte[], byte[]> letter) {
  static final String PREFIX = "streamq.";
  static final String QUERY = "query";
  static final String QUERY_ID = "query-id";
  static final String TOPIC = "topic";
  static final String TOPIC_ID = "topic-id";
  static final String PARTITION = "partition";
  static final String OFFSET = "offset";
  static final String TIMESTAMP = "timestamp";
  static final String ERROR = "error";
  static final String MISSING = "missing";
  static final String TRUNCATED = "truncated";

  Optional<String> queryId() {
    return header(QUERY_ID);
  }

  Optional<String> queryName() {
    return header(QUERY);
  }

  boolean wasReadBy(Redrive.Original query) {
    return query.hadRead(
        header(TOPIC).orElse(""),
        number(PARTITION, 9).orElse(0L).intValue(),
        number(OFFSET, 18).orElse(0L));
  }

  TopicId topicId() {
    return TopicId.parse(header(TOPIC_ID).orElse(""));
  }

  /** The message as its own topic held it. Null if the letter does not have all of it. */
  @Nullable ConsumerRecord<byte[], byte[]> original() {
    Optional<String> topic = header(TOPIC);
    Optional<Long> partition = number(PARTITION, 9);
    Optional<Long> offset = number(OFFSET, 18);
    if (topic.isEmpty()
        || partition.isEmpty()
        || offset.isEmpty()
        || header(MISSING).isPresent()
        || header(TRUNCATED).isPresent()) {
      return null;
    }
    return new ConsumerRecord<>(
        topic.get(),
        partition.get().intValue(),
        offset.get(),
        number(TIMESTAMP, 18).orElse(letter.timestamp()),
        letter.timestampType(),
        letter.serializedKeySize(),
        letter.serializedValueSize(),
        letter.key(),
        letter.value(),
        new RecordHeaders(
            Stream.of(letter.headers().toArray())
                .filter(header -> !header.key().startsWith(PREFIX))
                .toList()),
        Optional.empty());
  }

  private Optional<Long> number(String name, int maxDigits) {
    return header(name)
        .filter(text -> text.matches("[0-9]{1," + maxDigits + "}"))
        .map(Long::valueOf);
  }

  private Optional<String> header(String name) {
    return Optional.ofNullable(letter.headers().lastHeader(PREFIX + name))
        .map(Header::value)
        .map(bytes -> new String(bytes, UTF_8));
  }
}
