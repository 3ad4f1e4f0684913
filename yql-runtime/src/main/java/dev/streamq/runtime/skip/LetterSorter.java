package dev.streamq.runtime.skip;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of each dead letter of a redrive. The answers depend only on the letters so
 * far, so every read that goes through them in the same order counts the same.
 */
final class LetterSorter {
  private static final int PAGE_BITS = 6;

  /** {@code message} is null unless this read is to take it. */
  record Sorted(RedriveCounts count, @Nullable ConsumerRecord<byte[], byte[]> message) {}

  /** 64 offsets of one partition. */
  private record Page(Input topic, int partition, long number) {}

  private final Redrive redrive;
  private final String read;

  private final Map<Page, Long> fed = new HashMap<>();

  LetterSorter(Redrive redrive, String read) {
    this.redrive = redrive;
    this.read = read;
  }

  Sorted sort(ConsumerRecord<byte[], byte[]> record) {
    DeadLetter letter = new DeadLetter(record);
    ConsumerRecord<byte[], byte[]> message = letter.original();
    if (!isOwn(letter)) {
      return new Sorted(RedriveCounts.NONE, null);
    }
    List<Redrive.Span> spans =
        message == null
            ? List.of()
            : redrive.spansOf(message.topic(), letter.topicId(), message.partition());
    if (message == null || spans.isEmpty()) {
      return new Sorted(RedriveCounts.UNUSABLE, null);
    }
    List<Redrive.Span> taking =
        spans.stream().filter(span -> span.useOf(message.offset()) == Redrive.Use.FEED).toList();
    if (taking.isEmpty()
        && spans.stream().anyMatch(span -> span.useOf(message.offset()) == Redrive.Use.UNKNOWN)) {
      return new Sorted(RedriveCounts.UNUSABLE, null);
    }
    if (taking.isEmpty() || !isFirst(taking.get(0), message.offset())) {
      return new Sorted(RedriveCounts.REPEAT, null);
    }
    return new Sorted(
        RedriveCounts.FED,
        taking.stream().anyMatch(span -> span.read().equals(read)) ? message : null);
  }

  private boolean isOwn(DeadLetter letter) {
    return letter
        .queryId()
        .map(
            id ->
                id.equals(redrive.queryId())
                    || redrive.originals().stream()
                        .anyMatch(
                            original ->
                                original.queryId().equals(id) && letter.wasReadBy(original)))
        .orElseGet(() -> letter.queryName().equals(Optional.of(redrive.queryName())));
  }

  /** A message has several letters after a restart under at least once, or if two reads skip it. */
  private boolean isFirst(Redrive.Span span, long offset) {
    Page page = new Page(span.topic(), span.partition(), offset >> PAGE_BITS);
    long before = fed.getOrDefault(page, 0L);
    long bit = 1L << (offset % Long.SIZE);
    fed.put(page, before | bit);
    return (before & bit) == 0;
  }
}
