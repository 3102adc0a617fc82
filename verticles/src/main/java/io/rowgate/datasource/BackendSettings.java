package io.rowgate.datasource;

import io.rowgate.config.DatasourceConfig;
import io.rowgate.config.EngineSettings;
import io.vertx.core.Vertx;
import java.sql.SQLException;
import java.time.Duration;

/** Where a database is and how to open it. */
public interface BackendSettings extends EngineSettings {
  /**
   * Connects; this blocks.
   *
   * @throws io.rowgate.config.ConfigException with the cause and its remedy, where that is known
   */
  Backend open(Vertx vertx, DatasourceConfig config, Duration acquireTimeout) throws SQLException;
}
