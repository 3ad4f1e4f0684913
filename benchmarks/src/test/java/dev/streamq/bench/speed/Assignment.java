package dev.streamq.bench.speed;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.streamq.it.harness.Workspace;
import java.io.IOException;

/** What one contender is to do. A peer's JVM gets it as its arguments. */
record Assignment(
    Workload workload,
    Contender contender,
    String kafka,
    String schemaRegistry,
    String input,
    String output) {
  private static final ObjectMapper JSON = new ObjectMapper();

  static Assignment of(String[] arguments) throws IOException {
    return JSON.readValue(arguments[0], Assignment.class);
  }

  boolean readsAvro() {
    return workload.data().style() == Dataset.Style.AVRO;
  }

  String asArgument() {
    return Workspace.unchecked(() -> JSON.writeValueAsString(this));
  }
}
