package dev.streamq.job.compile;

import dev.streamq.error.StreamQException;
import dev.streamq.job.flinksql.FlinkSqlTable;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.runtime.format.registry.RegistryAccess;
import dev.streamq.runtime.format.registry.SchemaRegistry;
import dev.streamq.runtime.table.KafkaTable;
import dev.streamq.runtime.table.Tables;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.OutputSchema;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.plan.YqlPlan;
import dev.streamq.yql.value.BadValueException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Checks and registers the schemas under which a plan writes. */
public record OutputSubjects(QueryPlan plan, DataSources sources) {
  /**
   * Throws if a registry would refuse a table's schema. Those of topics are checked as they are
   * compiled.
   */
  void checkTables() {
    ofTables()
        .forEach(
            (schema, registry) -> ask(schema, () -> new SchemaRegistry(registry).checked(schema)));
  }

  /**
   * Call this once nothing else can refuse the statement. Returns whether the plan lacks ids, and
   * so must be compiled again.
   */
  public boolean register() {
    Map<OutputSchema, RegistryAccess> ofTopics = new LinkedHashMap<>();
    operations()
        .forEach(
            operation -> {
              if (operation instanceof Operation.WriteTopic write) {
                write
                    .schemas()
                    .filter(schema -> schema.id() == null)
                    .forEach(
                        schema ->
                            ofTopics.put(
                                schema,
                                RegistryAccess.required(
                                    sources.registry(plan.writes().get(write.write()).cluster()))));
              }
            });
    Stream.of(ofTopics, ofTables())
        .forEach(
            schemas ->
                schemas.forEach(
                    (schema, registry) ->
                        ask(schema, () -> new SchemaRegistry(registry).register(schema))));
    return !ofTopics.isEmpty();
  }

  private Map<OutputSchema, RegistryAccess> ofTables() {
    Stream<StoredTable> written =
        plan.body() instanceof FlinkSqlPlan sql
            ? FlinkSqlTable.allOf(sql).stream()
                .filter(FlinkSqlTable::isWritten)
                .map(FlinkSqlTable::stored)
            : operations()
                .flatMap(
                    operation ->
                        operation instanceof Operation.WriteTable write
                            ? Stream.of(write.table())
                            : Stream.empty());
    Map<OutputSchema, RegistryAccess> schemas = new LinkedHashMap<>();
    written
        .filter(
            table -> KafkaTable.of(table.options()).filter(KafkaTable::hasOwnFormat).isPresent())
        .forEach(
            table ->
                schemas.putAll(
                    Tables.outputSchemas(
                        table.withOptions(sources.secrets().reveal(table.options())))));
    return schemas;
  }

  private Stream<Operation> operations() {
    return plan.body() instanceof YqlPlan yql
        ? yql.nodes().stream().map(YqlPlan.Node::operation)
        : Stream.empty();
  }

  private static void ask(OutputSchema schema, Supplier<Object> question) {
    try {
      RegistrySchemas.ask(question);
    } catch (BadValueException e) {
      throw StreamQException.invalid(
          "Cannot write " + schema.format().title() + ": " + e.getMessage() + ".");
    }
  }
}
