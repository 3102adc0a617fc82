package io.rowgate.e2e.kit;

import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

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
      ln -s $(dirname $(ls usr/lib/*-linux-gnu*/*.so* | head -1)) libraries || true
      """;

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

  /** What a program needs to find the libraries that were unpacked with it under this root. */
  public static Map<String, String> environment(Path root) {
    return Optional.of(root.resolve("libraries"))
        .filter(Files::exists)
        .map(libraries -> Map.of("LD_LIBRARY_PATH", libraries.toString()))
        .orElse(Map.of());
  }
}
