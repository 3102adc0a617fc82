package io.rowgate.sqlite;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** Makes the launcher's demo database, so that trying Rowgate needs no SQLite client. */
public final class DemoDatabase {
  private DemoDatabase() {}

  /** Takes a file of SQL and the database file to run it in. */
  public static void main(String[] args) throws IOException, SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + args[1]);
        Statement statement = connection.createStatement()) {
      statement.executeUpdate(Files.readString(Path.of(args[0])));
    }
  }
}
