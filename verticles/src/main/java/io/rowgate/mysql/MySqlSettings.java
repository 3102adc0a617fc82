package io.rowgate.mysql;

import io.rowgate.config.DatasourceConfig;
import io.rowgate.config.Endpoint;
import io.rowgate.config.Secret;
import io.rowgate.config.Section;
import io.rowgate.datasource.Backend;
import io.rowgate.datasource.BackendSettings;
import io.vertx.core.Vertx;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;

/** The {@code mysql} section of a datasource; it serves MariaDB too. */
public record MySqlSettings(
    String host, int port, String user, Secret password, String database, Tls tls)
    implements BackendSettings {

  public enum Tls {
    DISABLED,
    PREFERRED,
    REQUIRED,
    VERIFY
  }

  public static MySqlSettings read(Section section) {
    String host = section.string("host", "127.0.0.1");
    if (!host.matches("[\\w.-]+|\\[?[0-9a-fA-F.]*:[0-9a-fA-F.]*:[0-9a-fA-F:.]*]?")) {
      section.problem("host", "must be a host name or an address, without a port");
    }
    return new MySqlSettings(
        host.replaceAll("[\\[\\]]", ""),
        section.integer("port", 3306, 1, 65535),
        section.requiredString("user"),
        Objects.requireNonNullElse(section.secret("password"), new Secret("")),
        section.requiredString("database"),
        section.choice("tls", Tls.PREFERRED));
  }

  @Override
  public Backend open(Vertx vertx, DatasourceConfig config, Duration acquireTimeout)
      throws SQLException {
    return new MySqlBackend(vertx, this, config, acquireTimeout);
  }

  /** The host and port, as in a URL. */
  public String address() {
    return new Endpoint(host, port).toString();
  }
}
