package dev.streamq.yql.compiler;

import dev.streamq.yql.ast.Body;
import dev.streamq.yql.ast.Option;
import dev.streamq.yql.function.library.YsonFunctions;
import dev.streamq.yql.plan.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a body's PRAGMAs ask for. */
record Pragmas(
    boolean checkpointsDisabled,
    Map<String, String> readProperties,
    @Nullable Integer maxParallelism,
    @Nullable Expression ysonOptions,
    boolean ansiIn,
    List<String> notes) {
  private static final List<String> WITHOUT_EFFECT =
      List.of(
          "ydb.OverridePlanner",
          "ydb.OptValidateStreamingCheckpoints",
          "pq.MaxPartitionReadSkew",
          "pq.EnableDeduplication",
          "ydb.HashJoinMode",
          "ydb.UseLlvm",
          "ydb.CostBasedOptimizationLevel",
          "ydb.DqChannelVersion",
          "ydb.EnableSpillingNodes",
          "ydb.OptShuffleElimination",
          "ydb.UseGraceJoinCoreForMap",
          "EmitAggApply",
          "DisableEmitAggApply",
          "BlockEngine",
          "CostBasedOptimizer",
          "UseBlocks",
          "OrderedColumns",
          "Warning",
          "FeatureR010");

  static Pragmas of(List<Option> pragmas) {
    boolean disabled = false;
    boolean autoConvert = false;
    boolean strict = true;
    boolean ansiIn = false;
    Map<String, String> readProperties = Map.of();
    Integer maxParallelism = null;
    List<String> notes = new ArrayList<>();
    for (Option pragma : pragmas) {
      switch (pragma.name().toLowerCase(Locale.ROOT)) {
        case "ydb.disablecheckpoints" -> disabled = pragma.flag();
        case "yson.autoconvert" -> autoConvert = pragma.flag();
        case "yson.strict" -> strict = pragma.flag();
        case "yson.disablestrict" -> strict = !pragma.flag();
        case "ansiinforemptyornullableitemscollections" -> ansiIn = pragma.flag();
        case "disableansiinforemptyornullableitemscollections" -> ansiIn = !pragma.flag();
        case Body.Yql.CONSUMER -> notes.add(consumerNote(pragma));
        case "pq.consumer" -> readProperties = Map.of("client.id", pragma.text());
        case "ydb.maxtasksperstage" -> maxParallelism = pragma.count(32_768);
        default -> notes.add(noEffect(pragma));
      }
    }
    if (disabled) {
      notes.add(
          0,
          "Checkpoints are disabled, which is for debugging only: after a restart the query skips to the end of its topics.");
    }
    return new Pragmas(
        disabled,
        readProperties,
        maxParallelism,
        (autoConvert || !strict) ? YsonFunctions.options(autoConvert, strict) : null,
        ansiIn,
        notes);
  }

  private static String consumerNote(Option pragma) {
    if (pragma.text().isBlank()) {
      throw pragma.expected("the name of a consumer group");
    }
    return "PRAGMA kafka.Consumer only says where a new query starts. The query commits no offsets to that group.";
  }

  private static String noEffect(Option pragma) {
    if (!pragma.name().toLowerCase(Locale.ROOT).startsWith("dq.")
        && WITHOUT_EFFECT.stream().noneMatch(pragma.name()::equalsIgnoreCase)) {
      throw pragma.refused(
          "Unknown pragma "
              + pragma.name()
              + ". Those with an effect are ydb.DisableCheckpoints, ydb.MaxTasksPerStage, pq.Consumer, kafka.Consumer, yson.AutoConvert, yson.Strict, yson.DisableStrict and AnsiInForEmptyOrNullableItemsCollections.");
    }
    return "PRAGMA " + pragma.name() + " has no effect.";
  }
}
