package io.rowgate.e2e.kit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Folders under {@link Scratch#CACHE} that are filled once and kept. */
public final class Downloads {
  private static final String UNPACK =
      """
      set -e
      mkdir -p lists/partial archives/partial
      apt="apt-get -o Dir::State::Lists=$PWD/lists -o Dir::Cache=$PWD -o Debug::NoLocking=1"
      $apt update
      $apt download $WANTED $($apt -s install --no-install-recommends $WANTED | awk '/^Inst/ {print $2}')
      for package in *.deb; do dpkg -x "$package" .; done
      rm -rf lists archives *.deb *.bin
      if [ -d usr/share/fonts ] && [ ! -f /etc/fonts/fonts.conf ]; then
        echo "<fontconfig><dir>$PWD/usr/share/fonts</dir><cachedir>$PWD/fonts</cachedir></fontconfig>" >fonts.conf
      fi
      touch complete
      """;

  private static final String LIBRARY_FOLDER = "(usr/)?lib/\\w+-linux-gnu\\w*(/[^/]+)?";

  private Downloads() {}

  /** Fills the named folder unless it holds the proof of that, one JVM at a time. */
  public static synchronized Path cached(String name, String proof, Consumer<Path> fill) {
    Path folder = Scratch.CACHE.resolve(name);
    Unchecked.run(
        () -> {
          Files.createDirectories(Scratch.CACHE);
          Path lockFile = Scratch.CACHE.resolve(name + ".lock");
          try (var channel =
                  FileChannel.open(lockFile, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
              var lock = channel.lock()) {
            if (!Files.exists(folder.resolve(proof))) {
              Scratch.delete(folder);
              fill.accept(folder);
            }
          }
        });
    return folder;
  }

  /** Unpacks Debian packages and the libraries that this machine lacks, with no need for root. */
  public static Path debian(String name, String proof, String packages) {
    return cached(
        name,
        proof,
        folder -> {
          Unchecked.run(() -> Files.createDirectories(folder));
          Child.start(List.of("sh", "-c", UNPACK), Map.of("WANTED", packages), folder)
              .awaitSuccess();
        });
  }

  /** Installs packages of conda-forge, such as {@code mysql-server=8.4.2}. */
  public static Path conda(String name, String proof, String... packages) {
    return cached(
        name,
        proof,
        folder -> {
          Path conda =
              Stream.of("micromamba", "mamba", "conda")
                  .map(Programs::onPath)
                  .flatMap(Optional::stream)
                  .findFirst()
                  .orElseThrow(
                      () ->
                          new IllegalStateException(
                              "Fetching " + name + " needs micromamba, mamba or conda"));
          var command =
              new ArrayList<>(List.of(conda.toString(), "create", "--yes", "--prefix=" + folder));
          command.addAll(List.of("--override-channels", "--channel=conda-forge"));
          command.addAll(List.of(packages));
          Child.run(command.toArray(String[]::new));
        });
  }

  /** What a program needs to find the libraries, plugins and fonts that were unpacked with it. */
  public static Map<String, String> environment(Path root) {
    var variables = new HashMap<String, String>();
    if (root.startsWith(Scratch.CACHE) && Files.isDirectory(root.resolve("usr"))) {
      try (Stream<Path> found = Files.find(root, 5, (path, kind) -> kind.isDirectory())) {
        List<Path> folders = found.toList();
        variables.put(
            "LD_LIBRARY_PATH",
            folders.stream()
                .filter(folder -> root.relativize(folder).toString().matches(LIBRARY_FOLDER))
                .map(Path::toString)
                .collect(Collectors.joining(":")));
        // MariaDB's client needs a plugin to log in to MySQL.
        folders.stream()
            .filter(folder -> folder.endsWith("libmariadb3/plugin"))
            .forEach(folder -> variables.put("MARIADB_PLUGIN_DIR", folder.toString()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      if (Files.exists(root.resolve("fonts.conf"))) {
        variables.put("FONTCONFIG_FILE", root.resolve("fonts.conf").toString());
      }
    }
    return variables;
  }
}
