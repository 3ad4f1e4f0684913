package dev.streamq.connector.source.reader;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.connector.source.split.SkippedRange;
import java.io.IOException;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A message that its format cannot read. Says where it is. */
public final class UndecodableMessageException extends IOException {
  private static final long serialVersionUID = 1L;

  public UndecodableMessageException(ConsumerRecord<byte[], byte[]> message, Exception cause) {
    super(
        "Cannot decode the message at offset "
            + message.offset()
            + " of topic '"
            + message.topic()
            + "', partition "
            + message.partition()
            + ": "
            + reasonOf(cause),
        cause);
  }

  static String reasonOf(Exception cause) {
    return SkippedRange.shortened(requireNonNullElse(cause.getMessage(), cause.toString()));
  }
}
