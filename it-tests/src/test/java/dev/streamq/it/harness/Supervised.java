package dev.streamq.it.harness;

import static dev.streamq.it.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.function.Supplier;

/** A process that is started again whenever it has ended, as a supervisor would do it. */
final class Supervised {
  private final String name;
  private final Supplier<Child> current;
  private final Runnable start;

  Supervised(String name, Supplier<Child> current, Runnable start) {
    this.name = name;
    this.current = current;
    this.start = start;
  }

  String name() {
    return name;
  }

  /** Returns whether it had ended. */
  synchronized boolean revive() {
    boolean ended = !current.get().isAlive();
    if (ended) {
      start.run();
    }
    return ended;
  }

  synchronized void kill() {
    current.get().close();
    start.run();
  }

  /** Shuts it down cleanly. */
  synchronized void restart() {
    Child old = current.get();
    old.signal("TERM");
    eventually(() -> assertThat(old.isAlive()).isFalse());
    start.run();
  }

  void pause(Random random) throws InterruptedException {
    TestBed.pause(living(), random);
  }

  void fillDisk(Random random) throws InterruptedException {
    Child child = living();
    child.setDiskFull(true);
    Thread.sleep(2000 + TestBed.pauseMillis(random));
    child.setDiskFull(false);
  }

  private synchronized Child living() {
    revive();
    return current.get();
  }
}
