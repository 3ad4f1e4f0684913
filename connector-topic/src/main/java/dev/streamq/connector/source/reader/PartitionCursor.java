package dev.streamq.connector.source.reader;

import dev.streamq.connector.config.Parking;
import dev.streamq.connector.config.ReadHistory;
import dev.streamq.connector.config.TopicId;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.connector.source.split.SkippedRange;
import dev.streamq.connector.source.split.WriteTimes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The fetcher thread's view of one partition, which runs ahead of the checkpointed one. */
final class PartitionCursor {
  private final TopicPartition partition;
  private final long stopOffset;
  private final boolean wanted;
  private final @Nullable Parking parking;
  private final List<TopicId> formerIds = new ArrayList<>();
  private final WriteTimes.Recent recent = new WriteTimes.Recent();
  private TopicId topicId;
  private long position;
  private int restoredEpoch;
  private boolean trusted;
  private boolean pausedByFlink;
  private boolean outOfRange;
  private OptionalLong divergedAt = OptionalLong.empty();

  PartitionCursor(PartitionSplit split) {
    this(split, null, true);
  }

  /** A partition that is not {@code wanted} is never fetched. */
  PartitionCursor(PartitionSplit split, @Nullable Parking parking, boolean wanted) {
    this.wanted = wanted;
    this.parking = parking;
    this.partition = split.partition();
    this.stopOffset = split.stopOffset();
    this.topicId = split.topicId();
    this.position = split.nextOffset();
    this.restoredEpoch = split.history().leaderEpoch();
  }

  TopicPartition partition() {
    return partition;
  }

  TopicId topicId() {
    return topicId;
  }

  WriteTimes.Recent recent() {
    return recent;
  }

  long position() {
    return position;
  }

  boolean isFinished() {
    return parking == null && position >= stopOffset;
  }

  /** No message at or after this offset is emitted. */
  private long limit() {
    return parking == null ? stopOffset : Math.max(position, parking.offsetOf(partition, topicId));
  }

  /** Whether the position is known to belong to the topic that now has this name. */
  boolean isTrusted() {
    return trusted;
  }

  boolean isToBePassedOver() {
    return !wanted && trusted;
  }

  boolean isReadable() {
    return wanted && trusted && !pausedByFlink && (parking == null || position < limit());
  }

  void setPausedByFlink(boolean paused) {
    pausedByFlink = paused;
  }

  /** Advances to {@code next} and returns those of the messages that lie before the stop. */
  List<ConsumerRecord<byte[], byte[]>> advance(
      List<ConsumerRecord<byte[], byte[]>> fetched, long next) {
    long limit = limit();
    position = Math.min(next, limit);
    return next <= limit
        ? fetched
        : fetched.stream().filter(message -> message.offset() < limit).toList();
  }

  /**
   * Notes that the broker refused the position. {@code divergence} is the offset from which the
   * broker's log differs from what was read, if the broker gave one.
   */
  void markOutOfRange(OptionalLong divergence) {
    trusted = false;
    outOfRange = true;
    divergedAt = divergence;
  }

  void markTopicMissing() {
    trusted = false;
  }

  /** The leader epoch against which Kafka is to check the position, once only. */
  OptionalInt takeRestoredEpoch(TopicId currentTopicId) {
    int epoch = restoredEpoch;
    restoredEpoch = ReadHistory.NO_EPOCH;
    return epoch != ReadHistory.NO_EPOCH && currentTopicId.isSurely(topicId)
        ? OptionalInt.of(epoch)
        : OptionalInt.empty();
  }

  /** Checks the position against the topic as it is now, and moves it if it no longer exists. */
  Optional<Jump> verify(TopicId currentTopicId, LongSupplier oldestOffset, long nowMillis) {
    if (formerIds.stream().anyMatch(currentTopicId::isSurely)) {
      // A deleted topic never comes back, so the broker that answered is behind the others.
      return Optional.empty();
    }
    Jump jump = null;
    if (currentTopicId.isSurelyNot(topicId)) {
      if (!currentTopicId.isOnAnotherClusterThan(topicId)) {
        formerIds.add(topicId);
      }
      jump =
          new Jump(
              partition,
              currentTopicId,
              0,
              new SkippedRange(
                  SkippedRange.Kind.TOPIC_RECREATED, position, position, 0, nowMillis));
    } else {
      topicId = currentTopicId.completedBy(topicId);
      jump = outOfRange ? backIntoRange(oldestOffset.getAsLong(), nowMillis) : null;
    }
    trusted = true;
    outOfRange = false;
    if (jump != null) {
      topicId = jump.topicId();
      position = jump.offset();
    }
    return Optional.ofNullable(jump);
  }

  private Jump backIntoRange(long oldest, long nowMillis) {
    if (position < oldest) {
      long end = Math.min(oldest, stopOffset);
      return new Jump(
          partition,
          topicId,
          oldest,
          new SkippedRange(
              SkippedRange.Kind.EXPIRED, position, end - 1, end - position, nowMillis));
    }
    // New messages may have taken offsets below ours. Without the point of divergence, only
    // reading everything again is sure to miss none of them.
    long resume = Math.max(oldest, divergedAt.orElse(oldest));
    return new Jump(
        partition,
        topicId,
        resume,
        new SkippedRange(
            SkippedRange.Kind.TRUNCATED, resume, Math.max(resume, position - 1), 0, nowMillis));
  }
}
