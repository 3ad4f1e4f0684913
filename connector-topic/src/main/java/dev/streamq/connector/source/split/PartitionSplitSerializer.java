package dev.streamq.connector.source.split;

import dev.streamq.connector.config.Gap;
import dev.streamq.connector.config.ReadHistory;
import dev.streamq.connector.config.StateVersions;
import dev.streamq.connector.config.TopicId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.kafka.common.TopicPartition;

/** The stored form of a {@link PartitionSplit}. */
public final class PartitionSplitSerializer implements SimpleVersionedSerializer<PartitionSplit> {
  private static final int VERSION = 4;

  @Override
  public int getVersion() {
    return VERSION;
  }

  @Override
  public byte[] serialize(PartitionSplit split) throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(96);
    out.writeUTF(split.partition().topic());
    out.writeInt(split.partition().partition());
    out.writeUTF(split.topicId().text());
    out.writeLong(split.nextOffset());
    out.writeLong(split.stopOffset());
    out.writeInt(split.skipped().size());
    for (SkippedRange range : split.skipped()) {
      out.writeUTF(range.kind().name());
      out.writeLong(range.firstOffset());
      out.writeLong(range.lastOffset());
      out.writeLong(range.count());
      out.writeLong(range.atMillis());
      out.writeUTF(range.reason());
    }
    out.writeLong(split.eventTime());
    write(split.history(), out);
    out.writeLong(split.history().gap().until());
    out.writeLong(split.history().gap().atMost());
    out.writeLong(split.earlyTime());
    out.writeInt(split.history().leaderEpoch());
    return out.getCopyOfBuffer();
  }

  @Override
  public PartitionSplit deserialize(int version, byte[] bytes) throws IOException {
    StateVersions.requireKnown("source", version, 2, VERSION);
    DataInputDeserializer in = new DataInputDeserializer(bytes);
    TopicPartition partition = new TopicPartition(in.readUTF(), in.readInt());
    TopicId topicId = TopicId.parse(in.readUTF());
    long nextOffset = in.readLong();
    long stopOffset = in.readLong();
    List<SkippedRange> skipped = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      skipped.add(
          new SkippedRange(
              SkippedRange.Kind.valueOf(in.readUTF()),
              in.readLong(),
              in.readLong(),
              in.readLong(),
              in.readLong(),
              in.readUTF()));
    }
    long eventTime = in.readLong();
    ReadHistory history = readHistory(in);
    // Version 2 did not check event times against the clock. Setting earlyTime to eventTime marks
    // the time as unchecked.
    Gap gap = version == 2 ? Gap.NONE : new Gap(in.readLong(), in.readLong());
    long earlyTime = version == 2 ? eventTime : in.readLong();
    return new PartitionSplit(
        partition,
        topicId,
        nextOffset,
        stopOffset,
        skipped,
        eventTime,
        earlyTime,
        history.withGap(gap).withLeaderEpoch(version < 4 ? ReadHistory.NO_EPOCH : in.readInt()));
  }

  private static void write(ReadHistory history, DataOutputSerializer out) throws IOException {
    out.writeLong(history.origin());
    out.writeLong(history.seenUntil());
    out.writeInt(history.marks().size());
    for (ReadHistory.Mark mark : history.marks()) {
      out.writeLong(mark.offset());
      out.writeLong(mark.time());
    }
  }

  private static ReadHistory readHistory(DataInputDeserializer in) throws IOException {
    long origin = in.readLong();
    long seenUntil = in.readLong();
    List<ReadHistory.Mark> marks = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      marks.add(new ReadHistory.Mark(in.readLong(), in.readLong()));
    }
    return new ReadHistory(origin, seenUntil, marks);
  }
}
