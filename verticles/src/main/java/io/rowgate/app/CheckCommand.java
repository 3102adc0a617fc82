package io.rowgate.app;

import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code rowgate check}. */
@Command(
    name = "check",
    description =
        "Say what would keep a start, the feed or the cache from working, and how to mend it.",
    footer = "%nIt changes nothing. The exit code is 1 if a start would fail.")
final class CheckCommand implements Callable<Integer> {
  @Mixin ConfigOptions source = new ConfigOptions();

  @Override
  public Integer call() {
    return new CheckReport(source.read(Map.of()), System.out).print() ? 0 : 1;
  }
}
