package dev.streamq.connector.source.reader;

import dev.streamq.connector.format.Reasons;
import dev.streamq.connector.source.split.SkippedRange;
import java.io.IOException;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A message that its format cannot read. Says where it is. */
public final class UndecodableMessageException extends IOException {
  private static final long serialVersionUID = 1L;

  private final String place;

  public UndecodableMessageException(ConsumerRecord<byte[], byte[]> message, Exception cause) {
    super("Cannot decode " + placeOf(message) + ": " + reasonOf(cause), cause);
    this.place = placeOf(message);
  }

  private static String placeOf(ConsumerRecord<byte[], byte[]> message) {
    return "the message at offset "
        + message.offset()
        + " of topic '"
        + message.topic()
        + "', partition "
        + message.partition();
  }

  String place() {
    return place;
  }

  public static String reasonOf(Exception cause) {
    return SkippedRange.shortened(Reasons.of(cause));
  }
}
