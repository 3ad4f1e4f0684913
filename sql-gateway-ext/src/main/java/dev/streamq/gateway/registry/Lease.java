package dev.streamq.gateway.registry;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.error.StreamQException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Which of a registry's gateways reconciles. No clocks are compared: the holder raises a counter,
 * and the others take over once they have seen it stand still for the timeout. The holder stops
 * believing in its lease well before that.
 */
public final class Lease implements AutoCloseable {
  private static final String NOBODY = "";

  private record Row(String holder, String site, long beat) {}

  /**
   * Null if no other gateway can use the registry. The lease has its own connection, so that no
   * statement delays a renewal.
   */
  private final @Nullable Database database;

  private final String site;
  private final long timeoutNanos;
  private final String holder = UUID.randomUUID().toString();
  private @Nullable Row seen;
  private long seenSince;

  /**
   * The site whose gateway was found dead at start-up. It is the only other site from which this
   * gateway may take the lease.
   */
  private String formerSite = "";

  private volatile @Nullable Term term;

  /** An unbroken time for which this gateway is the holder. */
  public static final class Term {
    private volatile long validUntil;

    private Term(long validUntil) {
      this.validUntil = validUntil;
    }

    /** False if another gateway may have taken over by now. */
    public boolean holds() {
      return System.nanoTime() - validUntil <= 0;
    }

    /** Throws unless it {@link #holds}. */
    public void require() {
      if (!holds()) {
        throw new StreamQException(
            StreamQException.Code.UNAVAILABLE,
            "This gateway could not renew its lease, and has stopped reconciling.");
      }
    }
  }

  /** {@code site} names the cluster and the state directory, on which all gateways must agree. */
  Lease(@Nullable Database database, String site, Duration timeout) {
    this.database = database;
    this.site = site;
    this.timeoutNanos = timeout.toNanos();
  }

  /**
   * Renews the lease, or takes it if it is free. Empty while another gateway holds it. Throws if
   * that gateway uses another cluster or state directory.
   */
  public synchronized Optional<Term> renew() {
    long asked = System.nanoTime();
    if (database == null) {
      term = requireNonNullElse(term, new Term(asked + Long.MAX_VALUE / 2));
      return Optional.of(term);
    }
    Row row = read(database);
    if (!row.holder().equals(holder)) {
      endTerm();
      if (!row.site().equals(site) && !row.site().equals(formerSite)) {
        throw conflictWith(row);
      }
      if (!isFree(row)) {
        return Optional.empty();
      }
    }
    if (!database.update(
        "UPDATE lease SET holder = ?, site = ?, beat = beat + 1 WHERE beat = ?",
        holder,
        site,
        row.beat())) {
      endTerm();
      return Optional.empty();
    }
    formerSite = site;
    Term held = requireNonNullElse(term, new Term(asked));
    held.validUntil = asked + timeoutNanos * 2 / 3;
    term = held;
    return Optional.of(held);
  }

  /**
   * Throws if a living gateway reconciles this registry elsewhere. Finding that out may take the
   * timeout.
   */
  public synchronized void requireSameSite() throws InterruptedException {
    if (database == null) {
      return;
    }
    Row first = read(database);
    for (Row row = first; !row.site().equals(site) && !isFree(row); row = read(database)) {
      if (row.beat() != first.beat() && !row.holder().isEmpty()) {
        throw conflictWith(row);
      }
      wait(100);
    }
    formerSite = first.site();
  }

  private StreamQException conflictWith(Row row) {
    return new StreamQException(
        StreamQException.Code.CONFLICT,
        "Another gateway uses this registry with "
            + row.site()
            + ", and this one has "
            + site
            + ". Give them the same, or each its own registry.");
  }

  private boolean isFree(Row row) {
    if (!row.equals(seen)) {
      seen = row;
      seenSince = System.nanoTime();
    }
    return row.holder().equals(NOBODY) || System.nanoTime() - seenSince > timeoutNanos;
  }

  private static Row read(Database database) {
    return database
        .select(
            "SELECT holder, site, beat FROM lease",
            row -> new Row(row.getString(1), row.getString(2), row.getLong(3)))
        .get(0);
  }

  private void endTerm() {
    Term ending = term;
    if (ending != null) {
      ending.validUntil = System.nanoTime() - 1;
      term = null;
    }
  }

  /** Lets another gateway take over at once. */
  @Override
  public synchronized void close() {
    endTerm();
    if (database != null) {
      try (database) {
        database.update(
            "UPDATE lease SET holder = ?, beat = beat + 1 WHERE holder = ?", NOBODY, holder);
      }
    }
  }
}
