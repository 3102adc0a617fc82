package io.rowgate.e2e.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowgate.e2e.kit.Child;
import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Events;
import io.rowgate.e2e.kit.Http;
import io.rowgate.e2e.kit.Programs;
import io.rowgate.e2e.kit.Scratch;
import io.rowgate.e2e.kit.Server;
import io.rowgate.e2e.kit.Setup;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The jar without a configuration, in a folder that has nothing else. */
class CommandLineIT {
  private static final String TABLE = "CREATE TABLE t(id INT PRIMARY KEY)";
  private static final String INSERT = "{table:'t',values:{id:1}}";

  @Test
  void servesAUrlWithCacheAndFeed() {
    Database database = Engine.anyServer().newDatabase().sql(TABLE);
    Setup setup = new Setup().env("ROWGATE_PASSWORD", Server.PASSWORD);
    try (Child process = setup.command("run", urlOf(Server.USER, database), "--port", "0")) {
      Http http = announced(process);
      assertThat(process.log()).contains("Datasource main (mysql): 1 table, feed on, cache on");
      try (Events events = http.events("tables=t").ready()) {
        database.sql("INSERT INTO t VALUES(1)");
        events.expect("insert", "{key:{id:1}}");
      }
    }
  }

  @Test
  void servesAFileReadOnly() {
    try (Database database = Engine.SQLITE.newDatabase().sql(TABLE);
        Child process = new Setup().command("run", "--read-only", "--port=0", database.name())) {
      announced(process).api("insert", INSERT).expect("403 read_only");
      assertThat(process.log()).contains("(sqlite): 1 table, read-only, feed on, cache on");
    }
  }

  @Test
  void asksForThePasswordOnATerminalAndDoesNotShowIt() {
    Database database = Engine.anyServer().newDatabase().sql(TABLE);
    String typist =
        "(until grep -qs 'Password for' screen; do sleep 0.05; done; echo $TYPED) |"
            + " $SCRIPT -qfec '$JAVA -XX:TieredStopAtLevel=1 -jar \"$JAR\" check $URL' screen";
    Map<String, String> variables =
        Map.of(
            "SCRIPT", Programs.require("script", "bsdutils").toString(),
            "JAVA", System.getProperty("java.home") + "/bin/java",
            "JAR", Setup.jar().toString(),
            "URL", urlOf(Server.USER, database),
            "TYPED", Server.PASSWORD);
    Child terminal = Child.start(List.of("sh", "-c", typist), variables, Scratch.folder("tty"));
    assertThat(terminal.awaitExit()).as(terminal.log()).isZero();
    assertThat(terminal.log()).contains("Rowgate can start").doesNotContain(Server.PASSWORD);
  }

  @Test
  void takesAnEncodedPasswordInTheUrl() {
    Database database = Engine.anyServer().newDatabase().sql(TABLE);
    String login = Server.USER + ":" + Server.PASSWORD.replace("-", "%2D");
    assertThat(new Setup().command("check", urlOf(login, database)).awaitSuccess())
        .contains("Rowgate can start");
  }

  @ParameterizedTest
  @CsvSource({
    "--version,                            0, Rowgate 0.",
    "--help,                               0, rowgate run shop.db",
    "run missing.db,                       1, missing.db does not exist",
    "run mysql://app:hunter2@127.0.0.1,    1, the URL must be mysql://",
    "run postgres://app:hunter2@127.0.0.1, 1, a DATABASE is a SQLite file or",
    "check shop.db -conf a.json,           1, not both",
  })
  void explainsItself(String words, int exitCode, String message) {
    Setup setup = new Setup();
    Child process = setup.command(words.split(" "));
    assertThat(process.awaitExit()).as(process.log()).isEqualTo(exitCode);
    assertThat(process.log()).contains(message).doesNotContain("hunter2", "\tat ");
    assertThat(setup.folder()).isEmptyDirectory();
  }

  private static Http announced(Child process) {
    process.await(() -> process.log().contains("for the console"));
    return new Http(
        Integer.parseInt(
            process.log().replaceFirst("(?s).*listening on http://127.0.0.1:(\\d+).*", "$1")));
  }

  private static String urlOf(String login, Database database) {
    return "mysql://" + login + "@127.0.0.1:" + database.server().port() + "/" + database.name();
  }
}
