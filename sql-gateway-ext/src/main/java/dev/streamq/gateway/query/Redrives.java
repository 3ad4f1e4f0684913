package dev.streamq.gateway.query;

import static java.util.Objects.requireNonNull;

import dev.streamq.job.state.checkpoint.Progress;
import dev.streamq.runtime.skip.Redrive;
import dev.streamq.runtime.skip.RedriveCounts;
import dev.streamq.runtime.skip.RedriveMark;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a query has done with its dead letters.
 *
 * @param originals the queries from whose state it began, until a redrive has taken their letters
 * @param taken by the id of a dead-letter topic, the offsets up to which its letters were redriven
 * @param count how many redrives have begun
 * @param last the counts of the last one that has ended
 */
public record Redrives(
    List<Redrive.Original> originals,
    Map<String, Map<Integer, Long>> taken,
    int count,
    @Nullable Redrive active,
    @Nullable Outcome last) {
  public static final Redrives NONE = new Redrives(List.of(), Map.of(), 0, null, null);

  /** {@code whole} is false if a change of the query's state cut it short. */
  public record Outcome(RedriveCounts counts, boolean whole) {
    String describe() {
      return (whole
              ? "The redrive has ended. "
              : "The redrive was cut short, and the next one takes the rest. ")
          + "Dead letters: "
          + counts.letters()
          + ". Processed: "
          + counts.processed()
          + ", failed again: "
          + counts.failed()
          + ", late: "
          + counts.late()
          + ", repeats: "
          + counts.repeats()
          + ", unusable: "
          + counts.unusable()
          + ".";
    }
  }

  public @Nullable Redrive activeIn(int generation) {
    return active != null && active.generation() == generation ? active : null;
  }

  public Redrives beginning(Redrive redrive) {
    return new Redrives(originals, taken, redrive.number(), redrive, null);
  }

  /** The mark must be from a snapshot that the query can no longer give up. */
  public Redrives endedAt(RedriveMark mark) {
    Map<String, Map<Integer, Long>> now = new HashMap<>(taken);
    now.put(requireNonNull(active).topicId(), mark.next());
    return new Redrives(
        mark.done() ? List.of() : originals,
        now,
        count,
        null,
        new Outcome(mark.counts(), mark.done()));
  }

  /** For a query that begins with a copy of that snapshot, which the query with that id took. */
  public Redrives inheritedWith(String queryId, Progress snapshot) {
    Redrives ended = active == null ? this : endedAt(RedriveMark.of(active, snapshot.redrives()));
    return new Redrives(
        Stream.concat(
                ended.originals.stream(),
                Stream.of(Redrive.Original.of(queryId, snapshot.partitions())))
            .toList(),
        ended.taken,
        count,
        null,
        null);
  }
}
