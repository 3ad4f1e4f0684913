package dev.streamq.gateway.registry.catalog;

import dev.streamq.job.options.Secrets;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.CatalogException;
import org.apache.flink.table.catalog.exceptions.DatabaseAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotEmptyException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.FunctionAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.FunctionNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.jspecify.annotations.Nullable;

/**
 * A catalog whose databases, tables, views and functions are in a store. It caches nothing, so
 * every session of every gateway sees the same. Models and statistics last only as long as the
 * session.
 */
public final class StoredCatalog extends GenericInMemoryCatalog {
  private final CatalogStore store;
  private final Secrets secrets;

  public StoredCatalog(String name, String defaultDatabase, CatalogStore store, Secrets secrets) {
    super(name, defaultDatabase);
    this.secrets = secrets;
    this.store = store;
  }

  @Override
  public List<String> listDatabases() {
    return Stream.concat(
            Stream.of(getDefaultDatabase()),
            store.keys().stream()
                .filter(key -> key.family() == CatalogStore.Family.DATABASE)
                .map(CatalogStore.Key::database))
        .distinct()
        .toList();
  }

  @Override
  public boolean databaseExists(String name) {
    return name.equals(getDefaultDatabase())
        || store.get(CatalogStore.Key.ofDatabase(name)).isPresent();
  }

  @Override
  public CatalogDatabase getDatabase(String name) throws DatabaseNotExistException {
    requireDatabase(name);
    return find(CatalogStore.Key.ofDatabase(name))
        .map(StoredObject::database)
        .orElseGet(() -> new CatalogDatabaseImpl(new HashMap<>(), null));
  }

  @Override
  public void createDatabase(String name, CatalogDatabase database, boolean ifNotExists)
      throws DatabaseAlreadyExistException {
    if ((databaseExists(name) || !add(CatalogStore.Key.ofDatabase(name), StoredObject.of(database)))
        && !ifNotExists) {
      throw new DatabaseAlreadyExistException(getName(), name);
    }
  }

  @Override
  public void alterDatabase(String name, CatalogDatabase database, boolean ifExists)
      throws DatabaseNotExistException {
    if (databaseExists(name)) {
      store.put(CatalogStore.Key.ofDatabase(name), StoredObject.of(database).toJson());
    } else if (!ifExists) {
      throw new DatabaseNotExistException(getName(), name);
    }
  }

  @Override
  public void dropDatabase(String name, boolean ifExists, boolean cascade)
      throws DatabaseNotExistException, DatabaseNotEmptyException {
    if (name.equals(getDefaultDatabase())) {
      throw new CatalogException("Every session starts in " + name + ", so it cannot be dropped.");
    }
    if (!ifExists) {
      requireDatabase(name);
    }
    boolean dropped =
        store.atomically(
            () -> {
              List<CatalogStore.Key> keys =
                  store.keys().stream().filter(key -> key.database().equals(name)).toList();
              if (keys.size() > 1 && !cascade) {
                return false;
              }
              keys.forEach(key -> store.put(key, null));
              return true;
            });
    if (!dropped) {
      throw new DatabaseNotEmptyException(getName(), name);
    }
  }

  @Override
  public List<String> listTables(String database) throws DatabaseNotExistException {
    return names(database, CatalogStore.Family.TABLE);
  }

  @Override
  public List<String> listViews(String database) throws DatabaseNotExistException {
    return listTables(database).stream()
        .filter(
            name ->
                find(table(new ObjectPath(database, name)))
                    .filter(StoredObject::isView)
                    .isPresent())
        .toList();
  }

  @Override
  public boolean tableExists(ObjectPath path) {
    return store.get(table(path)).isPresent();
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
    return find(table(path)).orElseThrow(() -> new TableNotExistException(getName(), path)).table();
  }

  @Override
  public void createTable(ObjectPath path, CatalogBaseTable table, boolean ifNotExists)
      throws TableAlreadyExistException, DatabaseNotExistException {
    requireDatabase(path.getDatabaseName());
    requireSecretsOf(table);
    if (!add(table(path), StoredObject.of(table)) && !ifNotExists) {
      throw new TableAlreadyExistException(getName(), path);
    }
  }

  @Override
  public void alterTable(ObjectPath path, CatalogBaseTable table, boolean ifExists)
      throws TableNotExistException {
    requireSecretsOf(table);
    if (!replace(table(path), StoredObject.of(table).toJson()) && !ifExists) {
      throw new TableNotExistException(getName(), path);
    }
  }

  @Override
  public void renameTable(ObjectPath path, String newName, boolean ifExists)
      throws TableNotExistException, TableAlreadyExistException {
    ObjectPath renamed = new ObjectPath(path.getDatabaseName(), newName);
    if (!tableExists(path)) {
      dropTable(path, ifExists);
    } else if (!store.atomically(
        () -> add(table(renamed), find(table(path)).orElseThrow()) && replace(table(path), null))) {
      throw new TableAlreadyExistException(getName(), renamed);
    }
  }

  @Override
  public void dropTable(ObjectPath path, boolean ifExists) throws TableNotExistException {
    if (!replace(table(path), null) && !ifExists) {
      throw new TableNotExistException(getName(), path);
    }
  }

  /**
   * Always empty. The inherited method would fail for stored tables, and connectors find their own
   * partitions.
   */
  @Override
  public List<org.apache.flink.table.catalog.CatalogPartitionSpec> listPartitions(ObjectPath path) {
    return List.of();
  }

  @Override
  public List<String> listFunctions(String database) throws DatabaseNotExistException {
    return names(database, CatalogStore.Family.FUNCTION);
  }

  @Override
  public boolean functionExists(ObjectPath path) {
    return store.get(function(path)).isPresent();
  }

  @Override
  public CatalogFunction getFunction(ObjectPath path) throws FunctionNotExistException {
    return find(function(path))
        .orElseThrow(() -> new FunctionNotExistException(getName(), path))
        .function();
  }

  @Override
  public void createFunction(ObjectPath path, CatalogFunction function, boolean ifNotExists)
      throws FunctionAlreadyExistException, DatabaseNotExistException {
    requireDatabase(path.getDatabaseName());
    if (!add(function(path), StoredObject.of(function)) && !ifNotExists) {
      throw new FunctionAlreadyExistException(getName(), path);
    }
  }

  @Override
  public void alterFunction(ObjectPath path, CatalogFunction function, boolean ifExists)
      throws FunctionNotExistException {
    if (!replace(function(path), StoredObject.of(function).toJson()) && !ifExists) {
      throw new FunctionNotExistException(getName(), path);
    }
  }

  @Override
  public void dropFunction(ObjectPath path, boolean ifExists) throws FunctionNotExistException {
    if (!replace(function(path), null) && !ifExists) {
      throw new FunctionNotExistException(getName(), path);
    }
  }

  private void requireSecretsOf(CatalogBaseTable table) {
    secrets.reveal(table.getOptions());
  }

  private void requireDatabase(String name) throws DatabaseNotExistException {
    if (!databaseExists(name)) {
      throw new DatabaseNotExistException(getName(), name);
    }
  }

  private List<String> names(String database, CatalogStore.Family family)
      throws DatabaseNotExistException {
    requireDatabase(database);
    return store.keys().stream()
        .filter(key -> key.family() == family && key.database().equals(database))
        .map(CatalogStore.Key::name)
        .toList();
  }

  private Optional<StoredObject> find(CatalogStore.Key key) {
    return store.get(key).map(StoredObject::fromJson);
  }

  /** False if the name is in use. */
  private boolean add(CatalogStore.Key key, StoredObject object) {
    return putIf(false, key, object.toJson());
  }

  /** False if there is nothing to replace. */
  private boolean replace(CatalogStore.Key key, @Nullable String definition) {
    return putIf(true, key, definition);
  }

  private boolean putIf(boolean present, CatalogStore.Key key, @Nullable String definition) {
    return store.atomically(
        () -> {
          boolean allowed = store.get(key).isPresent() == present;
          if (allowed) {
            store.put(key, definition);
          }
          return allowed;
        });
  }

  private static CatalogStore.Key table(ObjectPath path) {
    return CatalogStore.Key.of(
        CatalogStore.Family.TABLE, path.getDatabaseName(), path.getObjectName());
  }

  private static CatalogStore.Key function(ObjectPath path) {
    return CatalogStore.Key.of(
        CatalogStore.Family.FUNCTION, path.getDatabaseName(), path.getObjectName());
  }
}
