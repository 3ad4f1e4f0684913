package dev.streamq.runtime.format.registry;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * What Confluent's serializers put before a key or value: a zero, and the id of its schema in four
 * bytes.
 */
public final class Framing {
  public static final int LENGTH = 5;

  private Framing() {}

  public static boolean isFramed(byte[] message) {
    return message.length >= LENGTH && message[0] == 0;
  }

  public static int idOf(byte[] message) {
    return ByteBuffer.wrap(message).getInt(1);
  }

  public static byte[] payloadOf(byte[] message) {
    return Arrays.copyOfRange(message, LENGTH, message.length);
  }

  public static byte[] framed(int id, byte[] payload) {
    return ByteBuffer.allocate(LENGTH + payload.length)
        .put((byte) 0)
        .putInt(id)
        .put(payload)
        .array();
  }
}
