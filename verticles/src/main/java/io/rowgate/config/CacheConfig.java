package io.rowgate.config;

import java.util.Set;

/** The {@code cache} section. Its limits hold for each datasource. */
public record CacheConfig(
    boolean enabled,
    long maxEntries,
    long maxBytes,
    int maxEntryBytes,
    long ttlMs,
    long blacklistTtlMs,
    Set<String> tables,
    int maxStalenessMs) {
  private static final long YEAR_MS = 365L * 24 * 3600 * 1000;

  static CacheConfig read(Section section) {
    long ttlMs = section.number("ttl_ms", 60_000, 1, YEAR_MS);
    CacheConfig config =
        new CacheConfig(
            section.flag("enabled", false),
            section.number("max_entries", 100_000, 1, Integer.MAX_VALUE),
            section.number("max_bytes", 256L << 20, 1, 1L << 50),
            section.integer("max_entry_bytes", 65_536, 1, 1 << 30),
            ttlMs,
            section.number("blacklist_ttl_ms", Math.max(60_000, ttlMs), 1, YEAR_MS),
            Set.copyOf(section.strings("tables")),
            section.integer("max_staleness_ms", 1000, 10, 3_600_000));
    if (config.blacklistTtlMs < ttlMs) {
      section.problem("blacklist_ttl_ms", "must be at least ttl_ms (" + ttlMs + ")");
    }
    return config;
  }

  /** Whether the list of tables covers this one, by its name or as {@code datasource.table}. */
  public boolean covers(String datasource, String table) {
    return tables.isEmpty() || tables.contains(table) || tables.contains(datasource + "." + table);
  }
}
