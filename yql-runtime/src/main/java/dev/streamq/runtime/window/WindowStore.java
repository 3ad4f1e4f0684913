package dev.streamq.runtime.window;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where windows keep what does not stay on the heap. Everything in it belongs to a key group, and
 * so follows that group to another subtask.
 */
public interface WindowStore {
  /** One page of the schedule of a group's window, or of the sums of its hop. */
  record Page(long hop, int number) {}

  /** The groups that this subtask has, in order and without gaps. */
  List<Integer> groups();

  int groupOf(String key);

  byte @Nullable [] get(String key) throws Exception;

  /** The keys that have state. Close the stream. */
  Stream<String> keys();

  /** Null removes the key. */
  void put(String key, byte @Nullable [] state) throws Exception;

  /** See {@link Chunks}. */
  void putChunk(String key, int number, byte[] chunk) throws Exception;

  /** Removes the chunk too. */
  byte[] takeChunk(String key, int number) throws Exception;

  /** The last window that has closed in the group, or null if none has. */
  @Nullable Long closed(int group) throws Exception;

  void setClosed(int group, long window) throws Exception;

  List<Page> pages(int group) throws Exception;

  void putPage(int group, Page page, byte[] keys) throws Exception;

  /** Removes the page too. */
  byte[] takePage(int group, Page page) throws Exception;
}
