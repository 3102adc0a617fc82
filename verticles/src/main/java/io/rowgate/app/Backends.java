package io.rowgate.app;

import io.rowgate.config.EngineSettings;
import io.rowgate.config.Environment;
import io.rowgate.config.RowgateConfig;
import io.rowgate.config.Section;
import io.rowgate.datasource.Datasource;
import io.rowgate.feed.ChangeSource;
import io.rowgate.feed.OwnChangeSource;
import io.rowgate.mysql.MySqlSettings;
import io.rowgate.mysql.binlog.BinlogSource;
import io.rowgate.sqlite.SqliteSettings;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** The kinds of database, by the {@code type} that names each in the configuration. */
final class Backends {
  private record Kind(
      Function<Section, EngineSettings> settings, Function<Datasource, ChangeSource> changes) {}

  private static final Map<String, Kind> TYPES =
      Map.of(
          "sqlite",
          new Kind(SqliteSettings::read, OwnChangeSource::new),
          "mysql",
          new Kind(MySqlSettings::read, BinlogSource::new));

  private Backends() {}

  static RowgateConfig readConfig(Map<?, ?> json, Environment environment) {
    Map<String, Function<Section, EngineSettings>> readers = new HashMap<>();
    TYPES.forEach((type, kind) -> readers.put(type, kind.settings));
    return RowgateConfig.read(json, environment, readers);
  }

  static ChangeSource changeSource(Datasource datasource) {
    return Objects.requireNonNull(TYPES.get(datasource.config().type())).changes.apply(datasource);
  }
}
