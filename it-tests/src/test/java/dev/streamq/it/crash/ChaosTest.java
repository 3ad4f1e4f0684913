package dev.streamq.it.crash;

import dev.streamq.it.harness.Deployment;
import dev.streamq.it.harness.TestBed;
import org.junit.jupiter.api.Tag;

/** Kills and pauses each process of a system with one broker and one gateway. */
@Tag("chaos")
class ChaosTest extends ChaosRun {
  @Override
  TestBed newBed(int slotsEach) {
    return new Deployment("chaos", slotsEach, Deployment.QUICK_FAILURE_DETECTION);
  }

  @Override
  int mostFaultsInARound() {
    return 1;
  }

  @Override
  int interval() {
    return 1;
  }
}
