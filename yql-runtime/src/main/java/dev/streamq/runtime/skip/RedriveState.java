package dev.streamq.runtime.skip;

import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;

/**
 * An operator's {@link RedriveMark} in its checkpoints. Every subtask restores it, and only one
 * stores it.
 */
final class RedriveState {
  private final ListState<byte[]> state;
  private final RedriveMark restored;

  RedriveState(OperatorStateStore store, Redrive redrive) throws Exception {
    state =
        store.getUnionListState(
            new ListStateDescriptor<>(
                RedriveMark.STATE, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO));
    restored =
        StreamSupport.stream(state.get().spliterator(), false)
            .map(RedriveMark::of)
            .filter(mark -> mark.isOf(redrive))
            .findFirst()
            .orElse(RedriveMark.startOf(redrive));
    state.clear();
  }

  RedriveMark restored() {
    return restored;
  }

  void store(RedriveMark mark) throws Exception {
    state.update(List.of(mark.toBytes()));
  }
}
