package io.rowgate.e2e.kit;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a node holds while it has nothing to do.
 *
 * @param heapMiB after a full collection
 * @param threads less those that Vert.x's pools have room for
 * @param files descriptors, less the connections that clients keep open
 * @param clients subscribers and requests in progress
 */
public record Level(double heapMiB, long threads, long files, long clients) {
  /** The feed's 16 MiB of recent history fills up, and so do statement caches. */
  private static final int HEAP_SLACK_MIB = 24;

  /** Pools start their threads and open their connections as they first need them. */
  private static final int POOL_SLACK = 20;

  /** Vert.x's two blocking pools start a thread for each task until they have this many. */
  private static final int VERTX_POOL_SIZE = 20;

  private static final String ESTABLISHED = "01";

  public static Level of(Gateway node) {
    long pid = node.process().pid();
    Path process = Path.of("/proc", String.valueOf(pid));
    String jcmd = Scratch.jdkTool("jcmd");
    String histogram =
        Child.run(jcmd, "-J-XX:TieredStopAtLevel=1", String.valueOf(pid), "GC.class_histogram");
    return new Level(
        Long.parseLong(histogram.strip().replaceFirst("(?s).*\\s", "")) / (1024.0 * 1024),
        threads(process),
        entries(process.resolve("fd")) - connectionsTo(node.port()),
        (long) (node.metric("feed_subscribers") + node.metric("pool_in_use", "pool=request")));
  }

  public boolean isBackTo(Level start) {
    return heapMiB <= start.heapMiB + HEAP_SLACK_MIB
        && threads <= start.threads + POOL_SLACK
        && files <= start.files + POOL_SLACK
        && clients == 0;
  }

  @Override
  public String toString() {
    return "%.1f MiB of heap, %d threads, %d descriptors, %d clients"
        .formatted(heapMiB, threads, files, clients);
  }

  private static long threads(Path process) {
    List<String> names = new ArrayList<>();
    for (File task : process.resolve("task").toFile().listFiles()) {
      try {
        names.add(Files.readString(task.toPath().resolve("comm")));
      } catch (IOException ended) {
        // A thread that has ended since the listing does not count.
      }
    }
    long threads = names.size();
    for (String pool : List.of("vert.x-worker", "vert.x-internal")) {
      threads -= Math.min(VERTX_POOL_SIZE, names.stream().filter(n -> n.startsWith(pool)).count());
    }
    return threads;
  }

  private static int entries(Path folder) {
    return folder.toFile().list().length;
  }

  private static long connectionsTo(int port) {
    String local = ":%04X".formatted(port);
    return Stream.of("tcp", "tcp6")
        .map(name -> Path.of("/proc/net", name))
        .filter(Files::exists)
        .map(file -> Unchecked.get(() -> Files.readAllLines(file)))
        .flatMap(List::stream)
        .map(line -> line.strip().split("\\s+", -1))
        .filter(fields -> fields[1].endsWith(local) && fields[3].equals(ESTABLISHED))
        .count();
  }
}
