package dev.streamq.gateway.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.status.Status;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StatusOfTest {
  /** A job's end is seen before its record is removed. */
  @ParameterizedTest
  @ValueSource(strings = {"STOPPING", "stopped STOPPING", "stopped CANCELLING"})
  void aJobThatIsEndingNeverShowsAsStarting(String words) {
    Query query = Queries.query(words);
    ObservedJobs jobs = new ObservedJobs();
    assertThat(Status.of(query, jobs)).isEqualTo(Status.STOPPING);
    jobs.unreachable(query.id());
    assertThat(Status.of(query, jobs)).isEqualTo(Status.UNKNOWN);
  }
}
