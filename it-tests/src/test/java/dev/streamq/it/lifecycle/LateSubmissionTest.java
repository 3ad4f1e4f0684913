package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Engine;
import dev.streamq.job.cluster.JobView;
import dev.streamq.job.cluster.RestCluster;
import java.io.IOException;
import java.net.URI;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.junit.jupiter.api.Test;

class LateSubmissionTest {
  @Test
  void aJobWhoseIdWasTakenUpIsRefused() throws IOException {
    URI address = Engine.shared().flink().address();
    JobID id = JobID.generate();
    StreamExecutionEnvironment environment = new StreamExecutionEnvironment(new Configuration());
    environment.fromSequence(0, Long.MAX_VALUE).sinkTo(new DiscardingSink<>());
    StreamGraph late = environment.getStreamGraph();
    late.setJobId(id);
    late.serializeUserDefinedInstances();

    try (RestCluster cluster =
        new RestCluster(
            new Configuration()
                .set(RestOptions.ADDRESS, address.getHost())
                .set(RestOptions.PORT, address.getPort()))) {
      assertThat(cluster.takeUp(id.toHexString())).isTrue();
      eventually(
          () ->
              assertThat(cluster.observe(id.toHexString()).state())
                  .isEqualTo(JobView.State.FINISHED));

      assertThat(cluster.submit(late)).isFalse();
      eventually(() -> assertThat(cluster.takeUp(id.toHexString())).isTrue());

      late.setJobId(JobID.generate());
      String other = late.getJobID().toHexString();
      try {
        assertThat(cluster.submit(late)).isTrue();
        assertThat(cluster.takeUp(other)).as("where the submission came first").isFalse();
      } finally {
        Engine.shared().flink().cancel(other);
      }
    }
  }
}
