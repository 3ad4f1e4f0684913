package dev.streamq.bench.speed;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** All figures so far. */
final class Report {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Map<String, Map<Contender, Figures>> workloads = new LinkedHashMap<>();

  void add(Workload workload, Contender contender, Figures figures) {
    workloads
        .computeIfAbsent(workload.name(), any -> new EnumMap<>(Contender.class))
        .computeIfAbsent(contender, any -> new Figures())
        .addAll(figures);
  }

  /**
   * Medians by measure, workload and contender, and their ranges in the same way under "spread".
   */
  void writeJson(Path file) throws IOException {
    ObjectNode root = JSON.createObjectNode();
    ObjectNode ranges = JSON.createObjectNode();
    workloads.forEach(
        (workload, contenders) ->
            contenders.forEach(
                (contender, figures) ->
                    figures
                        .spreads()
                        .forEach(
                            (measure, spread) -> {
                              root.withObjectProperty(measure)
                                  .withObjectProperty(workload)
                                  .put(contender.key(), rounded(spread.median()));
                              ranges
                                  .withObjectProperty(measure)
                                  .withObjectProperty(workload)
                                  .putArray(contender.key())
                                  .add(rounded(spread.least()))
                                  .add(rounded(spread.most()));
                            })));
    JSON.writerWithDefaultPrettyPrinter().writeValue(file.toFile(), root.set("spread", ranges));
  }

  private static double rounded(double value) {
    return Math.round(value * 10) / 10.0;
  }

  /** For each workload that has both, how many times StreamQ's CPU the others take. */
  List<String> ratios() {
    List<String> lines = new ArrayList<>();
    workloads.forEach(
        (workload, contenders) -> {
          Map<Contender, Double> cpu = cpu(workload);
          Double own =
              cpu.remove(
                  cpu.containsKey(Contender.STREAMQ) ? Contender.STREAMQ : Contender.STREAMQ_SQL);
          if (own != null && !cpu.isEmpty()) {
            lines.add(
                String.format(Locale.ROOT, "%-22s", workload)
                    + cpu.entrySet().stream()
                        .map(
                            other ->
                                String.format(
                                    Locale.ROOT,
                                    "%s %.2f",
                                    other.getKey().key(),
                                    other.getValue() / own))
                        .collect(joining(", ")));
          }
        });
    return lines;
  }

  private Map<Contender, Double> cpu(String workload) {
    Map<Contender, Double> medians = new EnumMap<>(Contender.class);
    workloads
        .getOrDefault(workload, Map.of())
        .forEach(
            (contender, figures) ->
                Optional.ofNullable(figures.spreads().get(Figures.CPU))
                    .ifPresent(spread -> medians.put(contender, spread.median())));
    return medians;
  }
}
