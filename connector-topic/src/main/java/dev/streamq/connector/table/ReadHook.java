package dev.streamq.connector.table;

import dev.streamq.connector.config.ReadSettings;
import dev.streamq.connector.format.MessageDecoder;
import dev.streamq.connector.source.TopicSource;
import java.util.Optional;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Lets whoever builds the job turn each read into operators, and name its state. */
@FunctionalInterface
public interface ReadHook {
  /** Leaves the read as its table declares it, with the planner's uid. */
  ReadHook NONE =
      read ->
          read.open(
              new TopicSource<>(read.settings(), read.decoder()),
              read.watermarks(),
              read.plannersUid());

  DataStream<RowData> bind(Read read);

  /** A read as its table declares it. */
  record Read(
      StreamExecutionEnvironment env,
      String name,
      ReadSettings settings,
      MessageDecoder<RowData> decoder,
      WatermarkStrategy<RowData> watermarks,
      @Nullable Integer parallelism,
      @Nullable String plannersUid) {
    /** Adds a source in this read's place. */
    public <T> DataStream<T> open(
        TopicSource<T> source, WatermarkStrategy<T> time, @Nullable String uid) {
      DataStreamSource<T> stream = env.fromSource(source, time, name);
      Optional.ofNullable(uid).ifPresent(stream::uid);
      Optional.ofNullable(parallelism).ifPresent(stream::setParallelism);
      return stream;
    }
  }
}
