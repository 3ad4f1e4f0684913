package dev.streamq.bench.speed;

import static dev.streamq.bench.speed.Contender.BARE;
import static dev.streamq.bench.speed.Contender.FLINK;
import static dev.streamq.bench.speed.Contender.FLINK_HEAP;
import static dev.streamq.bench.speed.Contender.FLINK_TUNED;
import static dev.streamq.bench.speed.Contender.KAFKA_STREAMS;
import static dev.streamq.bench.speed.Contender.STREAMQ;
import static dev.streamq.bench.speed.Contender.STREAMQ_SQL;

import dev.streamq.bench.speed.Dataset.Style;
import dev.streamq.bench.speed.Workload.Setting;
import java.util.List;
import java.util.stream.Stream;

/** Everything that is measured. */
final class Workloads {
  static final List<String> QUICK = List.of("copy", "filter", "reshape", "hop");
  static final List<Contender> QUICK_CONTENDERS = List.of(STREAMQ, FLINK, FLINK_TUNED, BARE);

  private static final List<Contender> THREE = List.of(STREAMQ, FLINK, FLINK_TUNED);
  private static final List<Contender> FIVE =
      List.of(STREAMQ, FLINK, FLINK_TUNED, KAFKA_STREAMS, BARE);
  private static final List<Contender> IN_SQL = List.of(STREAMQ_SQL, FLINK, FLINK_TUNED);

  private static final int KEYS = 10_000;
  private static final int PARTITIONS = 4;

  private Workloads() {}

  /** Those that share a dataset stand together, so that the broker holds few at a time. */
  static List<Workload> all(int messages) {
    return Stream.concat(onPlainData(messages).stream(), onOtherData(messages).stream()).toList();
  }

  private static List<Workload> onPlainData(int messages) {
    Dataset plain = styled(messages, Style.PLAIN);
    Dataset keyed = new Dataset(messages, KEYS, PARTITIONS, true, Style.PLAIN);
    List<Contender> withSql = Stream.concat(FIVE.stream(), Stream.of(STREAMQ_SQL)).toList();
    Workload reshape = Workload.of("reshape", Shape.RESHAPE, plain, Setting.USUAL, withSql);
    Workload hop =
        Workload.of(
            "hop",
            Shape.HOP,
            keyed,
            Setting.USUAL,
            Stream.concat(FIVE.stream(), Stream.of(FLINK_HEAP)).toList());
    return List.of(
        Workload.of("copy", Shape.COPY, plain, Setting.USUAL, withSql),
        Workload.of("filter", Shape.FILTER, plain, Setting.USUAL, withSql),
        reshape,
        Workload.of("deduplicate", Shape.DEDUPLICATE, plain, Setting.USUAL, IN_SQL),
        reshape
            .with(Setting.DEFAULT_INTERVAL)
            .varied("reshape_exactly_once", plain, Setting.EXACTLY_ONCE),
        hop,
        hop.with(Setting.NO_CHECKPOINTS).varied("hop_checkpoints", keyed, Setting.DEFAULT_INTERVAL),
        hop.varied("hop_two_subtasks", keyed, Setting.TWO_SUBTASKS),
        hop.varied("hop_120_hops", keyed, Setting.LONG_WINDOWS),
        hop.with(Setting.TWO_SUBTASKS)
            .varied(
                "hop_hot_key",
                new Dataset(messages, KEYS, PARTITIONS, false, Style.HOT_KEY),
                Setting.TWO_SUBTASKS),
        hop.varied(
            "hop_40_partitions",
            new Dataset(messages, KEYS, 10 * PARTITIONS, true, Style.PLAIN),
            Setting.USUAL),
        hop.varied(
            "hop_100k_keys",
            new Dataset(messages / 2, 10 * KEYS, PARTITIONS, true, Style.PLAIN),
            Setting.USUAL),
        Workload.of("latency", Shape.RESHAPE, plain, Setting.LATENCY, List.of(STREAMQ, FLINK)));
  }

  private static List<Workload> onOtherData(int messages) {
    return List.of(
        filter("filter_iso_times", messages, Style.ISO_TIMES),
        filter("filter_shuffled_keys", messages, Style.SHUFFLED_KEYS),
        filter("filter_wide", messages / 2, Style.WIDE),
        Workload.of(
            "extract_nested",
            Shape.EXTRACT,
            styled(messages / 2, Style.NESTED),
            Setting.USUAL,
            THREE),
        Workload.of(
            "interval_join",
            Shape.INTERVAL_JOIN,
            styled(messages / 4, Style.PLAIN),
            Setting.USUAL,
            IN_SQL),
        filter("filter_avro", messages, Style.AVRO),
        Workload.of(
            "hop_avro",
            Shape.HOP,
            new Dataset(messages, KEYS, PARTITIONS, true, Style.AVRO),
            Setting.USUAL,
            THREE),
        filter("filter_lz4", messages, Style.LZ4),
        Workload.of(
            "reshape_non_ascii",
            Shape.RESHAPE,
            styled(messages, Style.NON_ASCII),
            Setting.USUAL,
            THREE),
        Workload.of(
            "hop_1m_keys",
            Shape.HOP,
            new Dataset(messages / 6, 100 * KEYS, PARTITIONS, true, Style.PLAIN),
            Setting.USUAL,
            FIVE));
  }

  private static Workload filter(String name, int messages, Style style) {
    return Workload.of(name, Shape.FILTER, styled(messages, style), Setting.USUAL, THREE);
  }

  private static Dataset styled(int messages, Style style) {
    return new Dataset(messages, KEYS, PARTITIONS, false, style);
  }
}
