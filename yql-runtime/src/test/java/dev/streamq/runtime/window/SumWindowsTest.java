package dev.streamq.runtime.window;

import static dev.streamq.runtime.window.WindowModel.AGGREGATES;
import static dev.streamq.runtime.window.WindowModel.HOP;
import static dev.streamq.runtime.window.WindowModel.NUMBER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.Texts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** How windows whose aggregates are all sums store them. */
class SumWindowsTest extends WindowSubtasks {
  /** The heap has room for a few hundred keys, so each key group closes in parts. */
  @Test
  void aKeyGroupBeyondTheHeapAgreesWithItsRows() throws Exception {
    Operation.Window shape =
        new Operation.Window(
            List.of(NUMBER), AGGREGATES.subList(0, 2), HOP, 17 * HOP, 0, 1, null, null);
    start(shape, 1, 1, null);
    for (long row = 0; row < 48_000; row++) {
      hold(row % 12_000, row % 2 == 0 ? 5 : 95, row);
      if (row % 6000 == 5999) {
        snapshot();
      }
    }
    finish();

    assertThat(results)
        .hasSize(17 * 12_000)
        .allMatch(row -> row[3].equals(4L) && row[4].equals(4 * (Long) row[0] + 72_000));
    assertThat(results.stream().map(row -> List.of(row[0], row[2])).distinct())
        .hasSameSizeAs(results);
    assertNoState();
  }

  @Test
  void aCheckpointWritesOnlyTheSumsThatHaveChanged() throws Exception {
    start(
        new Operation.Window(
            List.of(NUMBER), AGGREGATES.subList(0, 2), HOP, 120 * HOP, 0, 1, null, null),
        1 << 24,
        1,
        null);
    for (long row = 0; row < 12_000; row++) {
      hold(row % 100, row / 100 * HOP, 1L);
    }
    snapshot();
    Map<String, String> before = pages();
    send(7, 119 * HOP, 1L);
    snapshot();

    assertThat(pages()).containsAllEntriesOf(before).hasSize(before.size() + 1);
    for (int round = 0; round < 50; round++) {
      send(7, 119 * HOP, 1L);
      snapshot();
    }
    assertThat(pages()).as("pages, once repeats are merged").hasSizeLessThan(before.size() + 20);
  }

  private Map<String, String> pages() throws Exception {
    KeyedStore store = new KeyedStore((WindowOperator) subtasks.get(0).getOperator());
    Map<String, String> pages = new HashMap<>();
    for (int group : store.groups()) {
      List<WindowStore.Page> found = new ArrayList<>();
      store.listSums(group, (page, bytes) -> found.add(page));
      for (WindowStore.Page page : found) {
        pages.put(group + "/" + page, Texts.raw(store.sums(group, page)));
      }
    }
    return pages;
  }

  /** An earlier release stored all windows by key. */
  @Test
  void sumsThatWereStoredByKeyAreTakenOver() throws Exception {
    Operation.Window shape =
        new Operation.Window(List.of(NUMBER), WindowModel.SUMS, HOP, 5 * HOP, 0, 1, null, null);
    WindowModel model = new WindowModel(shape);
    start(shape, 5000, 1, null);
    HopWindows earlier =
        new KeyWindows(
            shape,
            new KeyedStore((WindowOperator) subtasks.get(0).getOperator()),
            new WindowMemory(1 << 20, null),
            row -> results.add(row.values()));
    for (long time = 1000; time < 1100; time++) {
      earlier.add(rowOf(time % 7, time, time % 20));
      model.add(time % 7, time, time % 20);
    }
    earlier.flush();
    earlier.advance(1075);
    earlier.flush();
    start(shape, 5000, 2, snapshot());
    send(3, 1070, 2L);
    model.advance(1075, key -> true);
    model.add(3, 1070, 2L);
    start(shape, 5000, 1, snapshot());
    finish();
    model.advance(Long.MAX_VALUE, key -> true);

    assertThat(results.stream().map(model::describe))
        .containsExactlyInAnyOrderElementsOf(model.results);
    assertNoState();
  }
}
