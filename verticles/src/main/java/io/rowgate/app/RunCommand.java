package io.rowgate.app;

import io.rowgate.config.ConfigException;
import io.rowgate.config.ConfigFile;
import io.rowgate.config.Environment;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code rowgate run}. */
@Command(
    name = "run",
    description = "Serve the configured databases.",
    mixinStandardHelpOptions = true)
final class RunCommand implements Runnable {
  private static final int MAX_INSTANCES = 1024;

  @Option(
      names = {"-conf", "--conf", "--config"},
      paramLabel = "FILE",
      description = "The configuration. Default: ROWGATE_CONFIG, then conf/rowgate.json.")
  @Nullable String file;

  @Option(
      names = {"-instances", "--instances"},
      paramLabel = "N",
      description = "HTTP verticles. Default: one per core.")
  int instances = Runtime.getRuntime().availableProcessors();

  @Option(names = "--workers", paramLabel = "N", description = "Sets server.worker_threads.")
  @Nullable Long workers;

  private boolean serving;

  @Override
  public void run() {
    if (instances < 1 || instances > MAX_INSTANCES) {
      throw new ConfigException("-instances: must be an integer from 1 to " + MAX_INSTANCES);
    }
    Environment environment = Environment.ofProcess();
    String path =
        file != null
            ? file
            : Objects.requireNonNullElse(environment.setting("CONFIG"), "conf/rowgate.json");
    Launcher.launch(
        Backends.readConfig(withWorkers(ConfigFile.read(Path.of(path))), environment), instances);
    serving = true;
  }

  boolean isServing() {
    return serving;
  }

  private Map<?, ?> withWorkers(Map<?, ?> json) {
    Map<Object, Object> root = new LinkedHashMap<>(json);
    if (workers != null
        && root.computeIfAbsent("server", key -> Map.of()) instanceof Map<?, ?> given) {
      Map<Object, Object> server = new LinkedHashMap<>(given);
      server.put("worker_threads", workers);
      root.put("server", server);
    }
    return root;
  }
}
