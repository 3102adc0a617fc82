package io.rowgate.app;

import io.rowgate.config.EngineSettings;
import io.rowgate.config.Environment;
import io.rowgate.config.RowgateConfig;
import io.rowgate.config.Section;
import io.rowgate.mysql.MySqlSettings;
import io.rowgate.sqlite.SqliteSettings;
import java.util.Map;
import java.util.function.Function;

/** The kinds of database, by the {@code type} that names each in the configuration. */
final class Backends {
  private static final Map<String, Function<Section, EngineSettings>> TYPES =
      Map.of("sqlite", SqliteSettings::read, "mysql", MySqlSettings::read);

  private Backends() {}

  static RowgateConfig readConfig(Map<?, ?> json, Environment environment) {
    return RowgateConfig.read(json, environment, TYPES);
  }
}
