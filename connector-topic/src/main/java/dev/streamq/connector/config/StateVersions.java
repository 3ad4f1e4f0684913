package dev.streamq.connector.config;

import java.io.IOException;

/** The check with which the connector's serializers begin to read. */
public final class StateVersions {
  private StateVersions() {}

  /** {@code part} is "source" or "sink". */
  public static void requireKnown(String part, int version, int oldest, int newest)
      throws IOException {
    if (version < oldest || version > newest) {
      throw new IOException(
          "The topic "
              + part
              + "'s state has version "
              + version
              + ", and this release reads "
              + oldest
              + " to "
              + newest
              + ". Restore it with the release that wrote it, or a later one.");
    }
  }
}
