package io.rowgate.e2e.bench;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What processes have used, from Linux's {@code /proc}. Times are in nanoseconds. */
final class Usage {
  private static final long TICK = 10_000_000;

  private Usage() {}

  static long cpu(List<ProcessHandle> processes) {
    return processes.stream()
        .mapToLong(process -> process.info().totalCpuDuration().orElse(Duration.ZERO).toNanos())
        .sum();
  }

  /** The benchmark's own time, with that of the load generators that have ended. */
  static long clientCpu() {
    return ticks(read(Path.of("/proc/self/stat")), 4) * TICK;
  }

  /** The busy time of the whole machine, with what its host has taken from it. */
  static long machineCpu() {
    String[] total = read(Path.of("/proc/stat")).split("\\s+", 10);
    // All but idle and waiting for the disk.
    return IntStream.of(1, 2, 3, 6, 7, 8).mapToLong(i -> Long.parseLong(total[i])).sum() * TICK;
  }

  /** The folders of HotSpot's compiler threads, each named by its thread's id. */
  static List<Path> compilers(List<ProcessHandle> processes) {
    return processes.stream()
        .flatMap(process -> Stream.ofNullable(folder(process).resolve("task").toFile().listFiles()))
        .flatMap(Stream::of)
        .map(File::toPath)
        .filter(thread -> read(thread.resolve("comm")).contains(" CompilerThre"))
        .toList();
  }

  static long threadCpu(List<Path> threads) {
    return threads.stream()
            .map(thread -> read(thread.resolve("stat")))
            .filter(stat -> !stat.isEmpty())
            .mapToLong(stat -> ticks(stat, 2))
            .sum()
        * TICK;
  }

  /** Resident kilobytes in the mappings from an address up. */
  static long residentKilobytes(List<ProcessHandle> processes, long lowestAddress) {
    long kilobytes = 0;
    for (ProcessHandle process : processes) {
      boolean counted = false;
      for (String line : read(folder(process).resolve("smaps")).lines().toList()) {
        if (!Character.isUpperCase(line.charAt(0))) {
          long address = Long.parseUnsignedLong(line, 0, line.indexOf('-'), 16);
          counted = Long.compareUnsigned(address, lowestAddress) >= 0;
        } else if (counted && line.startsWith("Rss:")) {
          kilobytes += Long.parseLong(line.replaceAll("\\D", ""));
        }
      }
    }
    return kilobytes;
  }

  /** Sums the first few of user time, system time, and the same two of ended children. */
  private static long ticks(String stat, int fields) {
    String[] afterName = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
    long sum = 0;
    for (int i = 0; i < fields; i++) {
      sum += Long.parseLong(afterName[11 + i]);
    }
    return sum;
  }

  private static Path folder(ProcessHandle process) {
    return Path.of("/proc", Long.toString(process.pid()));
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException ended) {
      return "";
    }
  }
}
