package io.rowgate.config;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/**
 * The keys of {@code server} that keep some clients from starving the rest.
 *
 * @param streamsPerUser for the tokens of one subject
 * @param streamsPerClient for a key, or for callers without credentials at one address
 */
public record ClientLimits(
    int connections,
    int streams,
    int streamsPerUser,
    int streamsPerClient,
    int headerTimeoutMs,
    int bodyTimeoutMs,
    int sendTimeoutMs,
    int idleTimeoutMs) {

  private static final int MOST = 10_000_000;
  private static final int HANDSHAKES = 1024;
  private static final int OTHER_FILES = 1024;
  private static final int DAY_MS = 86_400_000;
  private static final int HEAP_PER_CONNECTION = 12 * 1024;
  private static final int HEAP_PER_TLS_CONNECTION = 48 * 1024;

  static ClientLimits read(Section section) {
    int connections = section.integer("max_connections", fitting(section.has("tls")), 1, MOST);
    int streams = section.integer("max_streams", mostOf(connections), 1, MOST);
    int perCaller = section.integer("max_streams_per_caller", 0, 1, MOST);
    return new ClientLimits(
        connections,
        streams,
        perCaller > 0 ? perCaller : 100,
        perCaller > 0 ? perCaller : mostOf(streams),
        section.integer("header_timeout_ms", 10_000, 100, DAY_MS),
        section.integer("body_timeout_ms", 30_000, 100, DAY_MS),
        section.integer("send_timeout_ms", 60_000, 100, DAY_MS),
        section.integer("idle_timeout_ms", 75_000, 100, DAY_MS));
  }

  /** The most TLS handshakes under way, which do not count as connections yet. */
  public int handshakes() {
    return Math.min(connections, HANDSHAKES);
  }

  /** As many connections as the heap holds, leaving file descriptors for the databases. */
  private static int fitting(boolean tls) {
    long most =
        Runtime.getRuntime().maxMemory() / (tls ? HEAP_PER_TLS_CONNECTION : HEAP_PER_CONNECTION);
    if (ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix) {
      long files = unix.getMaxFileDescriptorCount();
      long spare = Math.min(files / 2, OTHER_FILES + (tls ? HANDSHAKES : 0));
      most = files > 0 ? Math.min(most, files - spare) : most;
    }
    return (int) Math.min(most, MOST);
  }

  private static int mostOf(int all) {
    return all - all / 4;
  }
}
