package dev.streamq.it.crash;

import dev.streamq.it.harness.ProductionBed;
import dev.streamq.it.harness.TestBed;
import org.junit.jupiter.api.Tag;

/** All kinds of fault, on a system like production. */
@Tag("production")
class ProductionChaosTest extends ChaosRun {
  @Override
  TestBed newBed(int slotsEach) throws Exception {
    return new ProductionBed(slotsEach);
  }

  /** In large rounds, the short run's cluster would be down for most of the time. */
  @Override
  int mostFaultsInARound() {
    return FAULTS > 0 ? 16 : 4;
  }

  @Override
  int interval() {
    return 4;
  }
}
