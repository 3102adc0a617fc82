package io.rowgate.e2e.kit;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Programs that the tests need and do not install. */
public final class Programs {
  private Programs() {}

  /** Finds a program on the PATH or in /usr/sbin, or fails with the way to get it. */
  public static Path require(String name, String debianPackage) {
    return Stream.of((System.getenv("PATH") + ":/usr/sbin").split(File.pathSeparator, -1))
        .map(folder -> Path.of(folder, name).toAbsolutePath())
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "This test needs %s on the PATH. On Debian: sudo apt-get install %s"
                        .formatted(name, debianPackage)));
  }
}
