package dev.streamq.runtime.preview;

import dev.streamq.error.StreamQException;
import dev.streamq.runtime.window.WindowStore;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A store that refuses all writes, so that a preview or a test fails when its windows outgrow the
 * heap.
 */
final class MemoryOnlyStore implements WindowStore {
  private final long limit;

  /** {@code limit} is the bytes that the windows may take in the heap. */
  MemoryOnlyStore(long limit) {
    this.limit = limit;
  }

  @Override
  public List<Integer> groups() {
    return List.of(0);
  }

  @Override
  public int groupOf(String key) {
    return 0;
  }

  @Override
  public byte @Nullable [] get(String key) {
    return null;
  }

  @Override
  public Stream<String> keys() {
    return Stream.empty();
  }

  @Override
  public @Nullable Long closed(int group) {
    return null;
  }

  @Override
  public List<Page> pages(int group) {
    return List.of();
  }

  @Override
  public void put(String key, byte @Nullable [] state) {
    throw full();
  }

  @Override
  public void setClosed(int group, long window) {
    throw full();
  }

  @Override
  public void putPage(int group, Page page, byte[] keys) {
    throw full();
  }

  @Override
  public byte[] takePage(int group, Page page) {
    throw full();
  }

  @Override
  public void putChunk(String key, int number, byte[] chunk) {
    throw full();
  }

  @Override
  public byte[] takeChunk(String key, int number) {
    throw full();
  }

  private StreamQException full() {
    return StreamQException.invalid(
        "A preview or a test keeps at most "
            + (limit >> 20)
            + " MiB of windows, and these need more. Narrow it with WHERE.");
  }
}
