package io.rowgate.e2e.bench;

import io.rowgate.e2e.kit.Child;
import io.rowgate.e2e.kit.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;

/** Gathers one CPU profile of a JVM over several runs, if a folder was given for it. */
final class Profiler {
  private final Path folder;
  private final String name;
  private final long pid;
  private String begin = "start";

  Profiler(Path folder, String name, long pid) {
    this.folder = folder;
    this.name = name;
    this.pid = pid;
  }

  static String jcmd(long pid, String command) {
    Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");
    return Child.run(jcmd.toString(), Long.toString(pid), command);
  }

  void during(Runnable run) {
    if (folder == null) {
      run.run();
      return;
    }
    Path file = Unchecked.get(() -> Files.createDirectories(folder)).resolve(name + ".collapsed");
    tell(begin + ",event=cpu,interval=2ms");
    begin = "resume";
    run.run();
    tell("stop,collapsed,file=" + file.toAbsolutePath());
  }

  private void tell(String command) {
    String answer = jcmd(pid, "JVMTI.agent_load %s \"%s\"".formatted(Peers.profiler(), command));
    if (!answer.contains("return code: 0")) {
      throw new IllegalStateException("async-profiler refused " + command + ": " + answer);
    }
  }
}
