package dev.streamq.format;

import dev.streamq.value.BadValueException;
import dev.streamq.value.Texts;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** The text of a message, however its producer encoded it. */
final class MessageText {
  private MessageText() {}

  /** Without a byte order mark, and converted if that said UTF-16. */
  static byte[] asUtf8(byte[] message) {
    if (startsWith(message, 0xEF, 0xBB, 0xBF)) {
      return Arrays.copyOfRange(message, 3, message.length);
    }
    if (startsWith(message, 0xFF, 0xFE) || startsWith(message, 0xFE, 0xFF)) {
      try {
        return Texts.bytes(
            StandardCharsets.UTF_16.newDecoder().decode(ByteBuffer.wrap(message)).toString());
      } catch (CharacterCodingException e) {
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
              + " Write UTF-8, or declare the topic as a catalog table with the registry's format");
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
