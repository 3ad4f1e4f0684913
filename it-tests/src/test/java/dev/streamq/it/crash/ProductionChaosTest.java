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

  @Override
  int mostFaultsInARound() {
    return 16;
  }

  @Override
  int interval() {
    return 4;
  }
}
