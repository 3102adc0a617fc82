package io.rowgate.e2e.bench;

import io.rowgate.e2e.kit.Child;
import io.rowgate.e2e.kit.Scratch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The rig's two cores. */
enum Cores {
  SERVER("0"),
  CLIENT("1"),
  BOTH("0,1");

  private final String list;

  Cores(String list) {
    this.list = list;
  }

  List<String> prefix() {
    return List.of("taskset", "-c", list);
  }

  /** Where the load comes from when the service runs here. */
  Cores client() {
    return this == SERVER ? CLIENT : BOTH;
  }

  Child start(Map<String, String> environment, Path folder, Object... words) {
    var command = new ArrayList<>(prefix());
    for (Object word : words) {
      command.add(word.toString());
    }
    return Child.start(command, environment, folder);
  }

  Child start(Map<String, String> environment, Object... words) {
    return start(environment, Scratch.project(), words);
  }

  /** Moves every thread of the benchmark itself here. */
  void enter() {
    move("-ap", Long.toString(ProcessHandle.current().pid()));
  }

  /** Moves threads here, by their folders in {@code /proc}. */
  void take(List<Path> threads) {
    threads.forEach(thread -> move("-p", thread.getFileName().toString()));
  }

  private void move(String scope, String id) {
    // It also fails for a thread that has ended meanwhile, which does no harm.
    Child.start("taskset", scope, "-c", list, id).awaitExit();
  }
}
