package dev.streamq.yql.compiler;

import java.util.List;
import java.util.Optional;

/** A catalog of the given tables, without functions or jars. */
public record FixedCatalog(List<Catalog.Table> tables) implements Catalog {
  public static final Catalog EMPTY = of();

  public static Catalog of(Catalog.Table... tables) {
    return new FixedCatalog(List.of(tables));
  }

  @Override
  public Optional<Catalog.Table> table(List<String> path) {
    return tables.stream().filter(table -> table.stored().path().equals(path)).findFirst();
  }

  @Override
  public Optional<Catalog.UserFunction> function(String name) {
    return Optional.empty();
  }

  @Override
  public List<String> jars() {
    return List.of();
  }
}
