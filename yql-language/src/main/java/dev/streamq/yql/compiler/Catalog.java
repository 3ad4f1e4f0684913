package dev.streamq.yql.compiler;

import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.plan.TopicWrite;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Type;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The tables and functions that a body may name. */
public interface Catalog {
  /** Throws {@link BadValueException} for a table that exists and cannot be used from YQL. */
  Optional<Table> table(List<String> path);

  /** The class of a user's scalar function. Throws {@link BadValueException} for another kind. */
  Optional<UserFunction> function(String name);

  /** URIs of the jars that its tables and functions may need. */
  List<String> jars();

  /**
   * A catalog table.
   *
   * @param columns a Struct, in which the columns that may be NULL are optional
   * @param topics null unless it is on Kafka
   */
  record Table(StoredTable stored, Type columns, @Nullable Topics topics) {
    boolean holdsFiles() {
      return "filesystem".equals(stored.options().get("connector"));
    }
  }

  /** Where a table on Kafka is read and written. */
  record Topics(KafkaCluster readCluster, TopicWrite write) {}

  /** A scalar function. */
  interface UserFunction {
    String className();

    /** Throws {@link BadValueException} if it takes no such arguments. */
    Type resultFor(List<Type> arguments);
  }
}
