package dev.streamq.gateway.endpoint;

import dev.streamq.gateway.registry.catalog.CatalogStore;
import dev.streamq.gateway.registry.catalog.StoredCatalog;
import dev.streamq.gateway.statement.DraftSessions;
import dev.streamq.job.flinksql.FlinkSqlSession;
import dev.streamq.job.flinksql.TablesModule;
import dev.streamq.job.kafka.DataSources;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.factories.ApiFactoryUtil;
import org.apache.flink.table.factories.CatalogStoreFactory;
import org.apache.flink.table.gateway.api.SqlGatewayService;
import org.apache.flink.table.gateway.api.session.SessionEnvironment;
import org.apache.flink.table.gateway.api.session.SessionHandle;
import org.apache.flink.table.gateway.rest.util.SqlGatewayRestAPIVersion;
import org.apache.flink.table.gateway.service.SqlGatewayServiceImpl;

/** Gives the gateway's sessions the stored catalog, and the secrets of their tables. */
final class Sessions implements DraftSessions {
  private final SqlGatewayServiceImpl stock;
  private final CatalogStore catalog;
  private final DataSources sources;
  private final String catalogName;
  private final String databaseName;
  private final boolean storesCatalog;

  Sessions(
      SqlGatewayService stock, Configuration flink, CatalogStore catalog, DataSources sources) {
    this.stock = (SqlGatewayServiceImpl) stock;
    this.catalog = catalog;
    this.sources = sources;
    this.catalogName = flink.get(TableConfigOptions.TABLE_CATALOG_NAME);
    this.databaseName = flink.get(TableConfigOptions.TABLE_DATABASE_NAME);
    this.storesCatalog = !isConfigured(catalogName, flink);
  }

  /** A team may have made its own catalog the default, through Flink's catalog store. */
  private static boolean isConfigured(String name, Configuration flink) {
    ClassLoader loader = Sessions.class.getClassLoader();
    CatalogStoreFactory factory = ApiFactoryUtil.findAndCreateCatalogStoreFactory(flink, loader);
    factory.open(ApiFactoryUtil.buildCatalogStoreFactoryContext(flink, loader));
    var store = factory.createCatalogStore();
    try {
      store.open();
      return store.contains(name);
    } finally {
      store.close();
      factory.close();
    }
  }

  SessionHandle open(SessionEnvironment asked) {
    return open(asked, catalog);
  }

  private SessionHandle open(SessionEnvironment asked, CatalogStore store) {
    SessionEnvironment.Builder session =
        SessionEnvironment.newBuilder()
            .setSessionEndpointVersion(asked.getSessionEndpointVersion())
            .addSessionConfig(asked.getSessionConfig())
            .registerModuleAtHead(TablesModule.NAME, TablesModule.forSession(sources));
    asked.getSessionName().ifPresent(session::setSessionName);
    if (storesCatalog) {
      session
          .registerCatalog(
              catalogName, new StoredCatalog(catalogName, databaseName, store, sources.secrets()))
          .setDefaultCatalog(catalogName);
    }
    return stock.openSession(session.build());
  }

  @Override
  public <T> T with(CatalogStore draft, Function<FlinkSqlSession, T> work) {
    SessionHandle handle =
        open(
            SessionEnvironment.newBuilder()
                .setSessionEndpointVersion(SqlGatewayRestAPIVersion.getDefaultVersion())
                .build(),
            draft);
    try {
      return work.apply(
          new FlinkSqlSession(stock.getSession(handle).createExecutor().getTableEnvironment()));
    } finally {
      stock.closeSession(handle);
    }
  }

  @Override
  public Optional<List<String>> defaultPath() {
    return storesCatalog ? Optional.of(List.of(catalogName, databaseName)) : Optional.empty();
  }
}
