package dev.streamq.connector.source.time;

import dev.streamq.connector.config.Parking;
import dev.streamq.connector.source.split.PartitionProgress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.LongSummaryStatistics;

/**
 * The watermarks of a reader on its way to a {@link Parking}.
 *
 * <p>A row that was out of order may have been on time only because another partition was slow. So
 * each partition counts with the time that it had {@link EventTime#maxLead()} elements ago. That
 * lets such rows in, and still bounds what operators must hold.
 */
public final class ReplayClock {
  private record Sample(long timedElements, long eventTime) {}

  private static final class Partition {
    private final PartitionProgress progress;
    private final Deque<Sample> recent = new ArrayDeque<>();
    private long earlierTime = EventTime.NONE;

    Partition(PartitionProgress progress) {
      this.progress = progress;
    }
  }

  private final Parking parking;
  private final long lag;
  private final long offset;
  private final List<Partition> partitions = new ArrayList<>();
  private boolean mayAdvance;
  private long emitted = EventTime.NONE;

  public ReplayClock(EventTime<?> settings, Parking parking) {
    this.parking = parking;
    this.lag = settings.maxLead();
    this.offset = settings.extractor().watermarkOffset().orElse(0);
  }

  public void add(PartitionProgress progress) {
    partitions.add(new Partition(progress));
  }

  public void batchEmitted() {
    for (Partition partition : partitions) {
      long elements = partition.progress.timedElements();
      Deque<Sample> recent = partition.recent;
      if (recent.isEmpty() || elements > recent.getLast().timedElements()) {
        recent.addLast(new Sample(elements, partition.progress.eventTime()));
      }
      while (elements - recent.getFirst().timedElements() >= lag) {
        partition.earlierTime = recent.removeFirst().eventTime();
      }
    }
    mayAdvance = true;
  }

  /** The watermark if it has moved on since the last call, else {@link EventTime#NONE}. */
  public long advance() {
    if (!mayAdvance) {
      return EventTime.NONE;
    }
    mayAdvance = false;
    long slowest = partitions.stream().mapToLong(this::onItsWay).min().orElse(Long.MAX_VALUE);
    long watermark =
        parking.cut() == Parking.NO_CUT ? slowest : Math.min(slowest, parking.cut() - 1);
    return partitions.isEmpty() || watermark == Long.MAX_VALUE ? EventTime.NONE : emit(watermark);
  }

  /**
   * The job before has gone past the cut without the later messages of a partition that has
   * arrived.
   */
  private long onItsWay(Partition partition) {
    if (partition.progress.isReplaying()) {
      return watermarkAt(partition.earlierTime);
    }
    return parking.cut() != Parking.NO_CUT || isIdle(partition)
        ? Long.MAX_VALUE
        : watermarkAt(partition.progress.eventTime());
  }

  /** The last watermark, or {@link EventTime#NONE}. Call it when all partitions have arrived. */
  public long arrive() {
    if (!parking.last() || partitions.isEmpty()) {
      return EventTime.NONE;
    }
    boolean idle = isIdle();
    LongSummaryStatistics times =
        partitions.stream()
            .filter(partition -> idle || !isIdle(partition))
            .mapToLong(partition -> partition.progress.eventTime())
            .summaryStatistics();
    return emit(Math.max(parking.cut(), watermarkAt(idle ? times.getMax() : times.getMin())));
  }

  /** Whether the reader is not to hold back the others once it has arrived. */
  public boolean isIdle() {
    return partitions.stream().allMatch(this::isIdle)
        && (parking.last() || parking.cut() == Parking.NO_CUT);
  }

  private boolean isIdle(Partition partition) {
    return parking.idle().contains(partition.progress.partition());
  }

  /** The next element may have the same time as the last. */
  private long watermarkAt(long time) {
    return time == EventTime.NONE ? time : time + offset - 1;
  }

  private long emit(long watermark) {
    if (watermark <= emitted) {
      return EventTime.NONE;
    }
    emitted = watermark;
    return watermark;
  }
}
