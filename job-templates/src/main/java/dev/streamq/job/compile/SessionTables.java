package dev.streamq.job.compile;

import dev.streamq.job.flinksql.FlinkSqlSession;
import dev.streamq.job.options.Secrets;
import dev.streamq.runtime.table.KafkaTable;
import dev.streamq.runtime.table.ScalarCall;
import dev.streamq.runtime.table.TableValues;
import dev.streamq.runtime.table.Tables;
import dev.streamq.yql.compiler.Catalog;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Type;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogBaseTable;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.functions.ScalarFunction;

/** A session's tables and functions, as YQL sees them. */
public record SessionTables(FlinkSqlSession session) implements Catalog {
  @Override
  public Optional<Catalog.Table> table(List<String> path) {
    return session.table(path).map(found -> describe(found.getKey(), found.getValue()));
  }

  private static Catalog.Table describe(ObjectIdentifier name, ResolvedCatalogBaseTable<?> table) {
    if (!(table instanceof ResolvedCatalogTable)) {
      throw new BadValueException(
          "it is a view. Write it as a named expression, or the body in Flink SQL");
    }
    Secrets.requireNoneIn(table.getOptions());
    return describe(Tables.stored(name, table.getResolvedSchema(), table.getOptions()));
  }

  static Catalog.Table describe(StoredTable table) {
    Type columns = TableValues.type(Tables.rowType(table)).withOptional(false);
    return new Catalog.Table(
        new StoredTable(
            table.path(),
            table.columns(),
            table.types(),
            table.primaryKey(),
            table.options(),
            columns.contains(Kind.DECIMAL)),
        columns,
        KafkaTable.of(table.options())
            .map(kafka -> new Catalog.Topics(kafka.readCluster(), kafka.write()))
            .orElse(null));
  }

  @Override
  public Optional<Catalog.UserFunction> function(String name) {
    return session.userFunction(name).map(Scalar::new);
  }

  @Override
  public List<String> jars() {
    return session.jars();
  }

  record Scalar(Class<?> function) implements Catalog.UserFunction {
    Scalar {
      if (!ScalarFunction.class.isAssignableFrom(function)) {
        throw new BadValueException("it is no scalar function. Write the body in Flink SQL");
      }
    }

    @Override
    public String className() {
      return function.getName();
    }

    @Override
    public Type resultFor(List<Type> arguments) {
      return ScalarCall.resultOf(function, arguments);
    }
  }
}
