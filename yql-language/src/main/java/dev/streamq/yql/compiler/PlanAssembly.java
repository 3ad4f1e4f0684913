package dev.streamq.yql.compiler;

import static java.util.Objects.requireNonNull;

import dev.streamq.yql.plan.CanonicalForm;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.TopicRead;
import dev.streamq.yql.plan.TopicWrite;
import dev.streamq.yql.plan.YqlPlan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/**
 * Turns the drafts that lead to some outputs into the nodes of a plan, and gives them their uids.
 */
final class PlanAssembly {

  private final List<YqlPlan.Node> nodes = new ArrayList<>();
  private final List<TopicRead> reads = new ArrayList<>();
  private final List<String> stateHolders = new ArrayList<>();
  private final IdentityHashMap<Draft, Integer> indexes = new IdentityHashMap<>();
  private final List<String> fingerprints = new ArrayList<>();
  private final List<Draft> scans = new ArrayList<>();

  private final Map<Draft, String> readUids = new HashMap<>();

  private final Map<Draft, String> limitUids = new HashMap<>();

  private PlanAssembly() {}

  static QueryPlan assemble(Compilation compilation, List<Draft> outputs, List<TopicWrite> writes) {
    Set<Draft> needed = Collections.newSetFromMap(new IdentityHashMap<>());
    needed.addAll(outputs);
    List<Draft> drafts = new ArrayList<>(compilation.nodes());
    for (int i = drafts.size() - 1; i >= 0; i--) {
      if (needed.contains(drafts.get(i))) {
        needed.addAll(drafts.get(i).inputs);
      }
    }
    drafts.retainAll(needed);
    PlanAssembly plan = new PlanAssembly();
    plan.nameLimits(drafts, writes);
    if (!plan.limitUids.isEmpty()) {
      compilation.note("A query with a LIMIT has a parallelism of 1.");
    }
    Map<Draft, Draft> shared = plan.shareScans(drafts);
    // Reads that feed windows are numbered first, so that adding another read of the same topic
    // does not change a window's uid.
    plan.scans.stream()
        .sorted(Comparator.comparing(scan -> scan.time == null))
        .forEach(
            scan -> {
              Draft.Read read = requireNonNull(scan.read);
              plan.readUids.put(
                  scan,
                  plan.reads
                      .get(TopicRead.append(plan.reads, read.cluster(), read.topics()))
                      .uid());
            });
    for (Draft draft : drafts) {
      Draft first =
          draft.watermarks.isEmpty() ? shared.getOrDefault(draft, draft) : draft.inputs.get(0);
      plan.indexes.put(
          draft, first.equals(draft) ? plan.add(draft) : requireNonNull(plan.indexes.get(first)));
    }
    Pragmas pragmas = compilation.pragmas();
    return new QueryPlan(
        new YqlPlan(plan.nodes, compilation.jars()),
        plan.reads,
        writes,
        pragmas.checkpointsDisabled(),
        plan.limitUids.isEmpty() ? pragmas.maxParallelism() : Integer.valueOf(1),
        plan.stateHolders.stream().distinct().toList(),
        compilation.notes());
  }

  /**
   * A LIMIT is named after where its rows go, so that its count stays with it when the body
   * changes.
   */
  private void nameLimits(List<Draft> drafts, List<TopicWrite> writes) {
    Map<Draft, Set<String>> targets = new HashMap<>();
    for (int i = drafts.size() - 1; i >= 0; i--) {
      Draft draft = drafts.get(i);
      Set<String> own = targets.computeIfAbsent(draft, any -> new TreeSet<>());
      if (draft.operation instanceof Operation.WriteTopic write) {
        own.addAll(writes.get(write.write()).topics());
      } else if (draft.operation instanceof Operation.WriteTable write) {
        own.add(write.table().name());
      }
      draft.inputs.forEach(
          input -> targets.computeIfAbsent(input, any -> new TreeSet<>()).addAll(own));
    }
    Map<String, Integer> counts = new HashMap<>();
    for (Draft draft : drafts) {
      if (draft.operation instanceof Operation.Limit) {
        String stem =
            YqlPlan.LIMIT_UID_PREFIX + String.join(",", requireNonNull(targets.get(draft))) + ":";
        limitUids.put(draft, stem + counts.merge(stem, 1, Integer::sum));
      }
    }
  }

  /** Scans that agree become one read, whose messages are fetched and decoded once. */
  private Map<Draft, Draft> shareScans(List<Draft> drafts) {
    Map<Draft, Draft> shared = new HashMap<>();
    for (Draft draft : drafts) {
      Draft first = scans.stream().filter(scan -> agree(scan, draft)).findFirst().orElse(null);
      if (first != null) {
        shared.put(draft, first);
        if (first.time == null) {
          first.time = draft.time;
          first.idleTimeoutMillis = draft.idleTimeoutMillis;
        }
      } else if (draft.read != null) {
        scans.add(draft);
      }
    }
    return shared;
  }

  private static boolean agree(Draft scan, Draft other) {
    return Objects.equals(scan.read, other.read)
        && scan.operation.equals(other.operation)
        && (scan.time == null
            || other.time == null
            || (scan.time.equals(other.time) && scan.idleTimeoutMillis == other.idleTimeoutMillis));
  }

  private int add(Draft draft) {
    List<Integer> inputs =
        draft.inputs.stream().map(input -> requireNonNull(indexes.get(input))).toList();
    Operation operation = draft.operation;
    String uid = null;
    if (draft.read != null && operation instanceof Operation.Scan scan) {
      operation = new Operation.Scan(scan.decoding(), draft.time, draft.idleTimeoutMillis);
      uid = readUids.get(draft);
    }
    String fingerprint =
        CanonicalForm.hash(
            uid
                + CanonicalForm.of(operation.accept(new StateInputs()))
                + inputs.stream().map(fingerprints::get).toList());
    if (operation instanceof Operation.Window window) {
      uid =
          YqlPlan.WINDOW_UID_PREFIX
              + fingerprint
              + ":"
              + Collections.frequency(fingerprints, fingerprint);
      stateHolders.add("its windows of " + Duration.ofMillis(window.length()));
    } else if (operation instanceof Operation.Limit) {
      uid = limitUids.get(draft);
    } else if (operation instanceof Operation.WriteTable write && write.write() == null) {
      uid = "upsert:" + String.join(".", write.table().path());
    }
    fingerprints.add(fingerprint);
    nodes.add(new YqlPlan.Node(operation, inputs, uid));
    return nodes.size() - 1;
  }
}
