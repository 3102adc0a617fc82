package io.rowgate.e2e.kit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.sql.Connection;
import java.sql.DriverManager;

/** A WAL file in a scratch folder. */
final class SqliteDatabase extends Database {
  private final String path = Scratch.folder("sqlite").resolve("test.db").toString();

  SqliteDatabase() {
    sql("PRAGMA journal_mode=WAL");
  }

  @Override
  public Engine engine() {
    return Engine.SQLITE;
  }

  @Override
  public String name() {
    return path;
  }

  @Override
  public Server server() {
    throw new IllegalStateException("SQLite has no server");
  }

  @Override
  public Connection connect() {
    String url = "jdbc:sqlite:" + path + "?foreign_keys=true&busy_timeout=20000";
    return Unchecked.get(() -> DriverManager.getConnection(url));
  }

  @Override
  public ObjectNode datasource(String name) {
    ObjectNode datasource = Json.object().put("name", name).put("type", "sqlite");
    datasource.putObject("sqlite").put("path", path);
    return datasource;
  }
}
