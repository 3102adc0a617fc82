package io.rowgate.e2e.kit;

import java.io.File;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A MySQL or MariaDB server program: found on this machine, or fetched into the cache. */
public record Installation(Engine engine, Path program) {
  /** Unpacks the server and the libraries that this machine lacks, with no need for root. */
  private static final String UNPACK_MARIADB =
      """
      set -e
      mkdir -p lists/partial archives/partial
      apt="apt-get -o Dir::State::Lists=$PWD/lists -o Dir::Cache=$PWD -o Debug::NoLocking=1"
      $apt update
      wanted="mariadb-server-core mariadb-client-core"
      $apt download $wanted $($apt -s install --no-install-recommends $wanted | awk '/^Inst/ {print $2}')
      for package in *.deb; do dpkg -x "$package" .; done
      rm -rf lists archives *.deb *.bin
      mkdir libraries
      find . -path '*-linux-gnu*/lib*.so*' -exec cp -P {} libraries ';'
      """;

  /** An installed MySQL 8.4, else conda-forge's. */
  static Installation mysql() {
    return onPath("mysqld")
        .filter(program -> Child.run(program.toString(), "--version").contains("Ver 8.4."))
        .map(program -> new Installation(Engine.MYSQL, program))
        .findFirst()
        .orElseGet(() -> condaMysql("8.4.2"));
  }

  /** An installed MariaDB, else Debian's. */
  static Installation mariadb() {
    return new Installation(
        Engine.MARIADB, onPath("mariadbd").findFirst().orElseGet(Installation::debianMariadb));
  }

  /** The given version of conda-forge's MySQL. */
  public static Installation condaMysql(String version) {
    Path home = Scratch.CACHE.resolve("mysql-" + version);
    cached(
        home,
        "bin/mysqld",
        folder -> {
          Path conda =
              Stream.of("micromamba", "mamba", "conda")
                  .flatMap(Installation::onPath)
                  .findFirst()
                  .orElseThrow(() -> new IllegalStateException("No micromamba, mamba or conda"));
          Child.run(
              conda.toString(),
              "create",
              "--yes",
              "--prefix=" + folder,
              "--override-channels",
              "--channel=conda-forge",
              "mysql-server=" + version,
              "mysql-client=" + version);
        });
    return new Installation(Engine.MYSQL, home.resolve("bin/mysqld"));
  }

  private static Path debianMariadb() {
    Path home = Scratch.CACHE.resolve("mariadb");
    cached(
        home,
        "usr/sbin/mariadbd",
        folder -> {
          Unchecked.run(() -> Files.createDirectories(folder));
          Child.start(List.of("sh", "-c", UNPACK_MARIADB), Map.of(), folder).awaitSuccess();
        });
    return home.resolve("usr/sbin/mariadbd");
  }

  /** Starts the server on a data directory, ignoring the machine's option files. */
  Child start(List<String> prefix, Path data, List<String> flags) {
    var command = new ArrayList<>(prefix);
    command.addAll(List.of(program.toString(), "--no-defaults"));
    command.addAll(List.of("--basedir=" + base(), "--datadir=" + data));
    if (System.getProperty("user.name").equals("root")) {
      command.add("--user=root");
    }
    command.addAll(flags);
    return Child.start(command, environment(), data.getParent());
  }

  /** An initialised data directory to copy, in which root has no password. */
  Path template() {
    Path home = Scratch.CACHE.resolve("template-" + engine + "-" + fingerprint());
    cached(home, "complete", this::initialise);
    return home.resolve("data");
  }

  private void initialise(Path home) {
    Path data = home.resolve("data");
    Unchecked.run(() -> Files.createDirectories(home));
    if (engine == Engine.MYSQL) {
      start(List.of(), data, List.of("--initialize-insecure", "--skip-log-bin")).awaitSuccess();
      // Each copy makes up its own server_uuid.
      Unchecked.run(() -> Files.delete(data.resolve("auto.cnf")));
    } else {
      var command =
          List.of(
              base().resolve("bin/mariadb-install-db").toString(),
              "--no-defaults",
              "--basedir=" + base(),
              "--datadir=" + data,
              "--auth-root-authentication-method=normal",
              "--skip-name-resolve",
              "--skip-test-db");
      Child.start(command, environment(), home).awaitSuccess();
    }
    Unchecked.run(() -> Files.createFile(home.resolve("complete")));
  }

  private String fingerprint() {
    return Integer.toHexString((program + "@" + program.toFile().lastModified()).hashCode());
  }

  private Path base() {
    return Unchecked.get(program::toRealPath).getParent().getParent();
  }

  private Map<String, String> environment() {
    return Optional.of(base().resolveSibling("libraries"))
        .filter(Files::exists)
        .map(libraries -> Map.of("LD_LIBRARY_PATH", libraries.toString()))
        .orElse(Map.of());
  }

  private static Stream<Path> onPath(String name) {
    return Stream.concat(
            Arrays.stream(System.getenv("PATH").split(File.pathSeparator, -1)),
            Stream.of("/usr/sbin"))
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable);
  }

  /** Fills a cache folder unless it holds the proof of that, one JVM at a time. */
  private static synchronized void cached(Path folder, String proof, Consumer<Path> fill) {
    Unchecked.run(
        () -> {
          Files.createDirectories(Scratch.CACHE);
          Path lockFile = folder.resolveSibling(folder.getFileName() + ".lock");
          try (var channel =
                  FileChannel.open(lockFile, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
              var lock = channel.lock()) {
            if (!Files.exists(folder.resolve(proof))) {
              Scratch.delete(folder);
              fill.accept(folder);
            }
          }
        });
  }
}
