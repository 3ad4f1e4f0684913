package dev.streamq.runtime.format;

import dev.streamq.runtime.format.registry.Framing;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import java.io.IOException;

/** The text of a message, however its producer encoded it. */
public final class MessageText {
  private MessageText() {}

  /**
   * As {@link #asUtf8}, and without the five bytes that a schema registry's serializer puts before
   * JSON.
   */
  public static byte[] asJson(byte[] message) {
    boolean framed =
        Framing.isFramed(message)
            && message.length > Framing.LENGTH
            && "{[\" \n".indexOf(message[Framing.LENGTH]) >= 0
            && (message.length == Framing.LENGTH + 1 || message[Framing.LENGTH + 1] != 0);
    return asUtf8(framed ? Framing.payloadOf(message) : message);
  }

  /** Removes a byte order mark, and converts the text to UTF-8 if the mark says UTF-16. */
  public static byte[] asUtf8(byte[] message) {
    // Every byte order mark starts outside ASCII, so most messages are not even copied.
    if (message.length > 0 && message[0] < 0) {
      try {
        return Texts.asUtf8(message);
      } catch (IOException e) {
        throw new BadValueException("It starts as UTF-16 text does, and is not valid UTF-16");
      }
    }
    if (startsWith(message, 0x1F, 0x8B)) {
      throw new BadValueException(
          "It is compressed with gzip. Let the producer's compression.type do that instead");
    }
    if (startsWith(message, 0) || (message.length > 1 && message[1] == 0)) {
      throw new BadValueException(
          "It starts with a zero byte, as UTF-16 without a byte order mark and a schema registry's messages do."
              + " Write UTF-8, or read it as Avro or Protobuf. DESCRIBE TOPIC says which it is");
    }
    return message;
  }

  private static boolean startsWith(byte[] message, int... start) {
    for (int i = 0; i < start.length; i++) {
      if (i == message.length || message[i] != (byte) start[i]) {
        return false;
      }
    }
    return true;
  }
}
