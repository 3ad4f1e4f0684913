package dev.streamq.runtime.skip;

import dev.streamq.yql.plan.StoredJson;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeutils.base.StringSerializer;

/**
 * The dead letters that a warm-up found. It writes nothing, so they wait in its state for the job
 * that follows.
 */
final class HeldLetters {
  static final int MAX = 100_000;
  private static final int FORMAT_VERSION = 1;

  private final ListState<String> state;
  private int count;

  HeldLetters(OperatorStateStore store) throws Exception {
    state =
        store.getListState(new ListStateDescriptor<>("held-letters", StringSerializer.INSTANCE));
    state.get().forEach(any -> count++);
  }

  /** Returns false if there are too many. */
  boolean add(Rejection rejection) throws Exception {
    state.add(StoredJson.writeVersioned(rejection.withoutMessage(), FORMAT_VERSION));
    return ++count <= MAX;
  }

  void release(Consumer<Rejection> out) throws Exception {
    if (count > 0) {
      for (String held : state.get()) {
        out.accept(
            StoredJson.readVersioned(held, Rejection.class, FORMAT_VERSION, "a dead letter"));
      }
      state.clear();
      count = 0;
    }
  }
}
