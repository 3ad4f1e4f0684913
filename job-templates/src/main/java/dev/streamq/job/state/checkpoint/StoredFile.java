package dev.streamq.job.state.checkpoint;

import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.function.LongConsumer;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;

/** A file's length, and its SHA-256 in hexadecimal digits. */
public record StoredFile(long bytes, String checksum) {
  private static final int BUFFER_BYTES = 1 << 18;

  public static StoredFile of(byte[] content) {
    return new StoredFile(content.length, DigestUtils.sha256Hex(content));
  }

  /** Copies through one small buffer. {@code copied} hears of each part's length. */
  public static StoredFile copy(Path from, Path to, LongConsumer copied)
      throws InterruptedException {
    MessageDigest digest = DigestUtils.getSha256Digest();
    byte[] buffer = new byte[BUFFER_BYTES];
    long bytes = 0;
    try (InputStream in = from.getFileSystem().open(from);
        FSDataOutputStream out = to.getFileSystem().create(to, FileSystem.WriteMode.OVERWRITE)) {
      for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        digest.update(buffer, 0, length);
        out.write(buffer, 0, length);
        bytes += length;
        copied.accept(length);
      }
      Directories.sync(to, out);
    } catch (IOException e) {
      throw Directories.unlessMissing(from, Directories.unavailable("copy " + from + " to", to, e));
    }
    return new StoredFile(bytes, HexFormat.of().formatHex(digest.digest()));
  }
}
