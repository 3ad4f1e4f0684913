package dev.streamq.job.state.checkpoint;

import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.streamq.connector.failure.FailureException;
import dev.streamq.connector.sink.MessageSink;
import java.util.Set;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;

/**
 * Fails a job that has ended before. Flink's high availability brings one back if the JobManager
 * died before it recorded the end, and restores a checkpoint from before the stop's commits.
 *
 * <p>Only the end of a job leaves a savepoint or a {@link SettledMark} in its generation's
 * directory.
 *
 * @param earlierEnds the names of those that were there when the job was built
 */
public record RevivalCheck(String jobId, Path directory, Set<String> earlierEnds)
    implements MessageSink.TakeOverCheck {
  /** For a job that is being built. */
  public static RevivalCheck of(String jobId, Path directory) {
    return new RevivalCheck(jobId, directory, endsIn(directory));
  }

  @Override
  public void run() {
    if (!earlierEnds.containsAll(endsIn(directory))) {
      throw FailureException.endingJob(
          jobId,
          "Flink has brought back a job that had ended, and it would repeat output. The query's next job goes on from the newest checkpoint.");
    }
  }

  private static Set<String> endsIn(Path directory) {
    return Directories.list(directory).stream()
        .map(FileStatus::getPath)
        .filter(RevivalCheck::showsAnEnd)
        .map(Path::getName)
        .collect(toUnmodifiableSet());
  }

  private static boolean showsAnEnd(Path entry) {
    return entry.getName().startsWith(SettledMark.PREFIX)
        || (entry.getName().startsWith(Snapshot.SAVEPOINT_PREFIX)
            && Directories.status(new Path(entry, Snapshot.METADATA)).isPresent());
  }
}
