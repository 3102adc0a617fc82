/**
 * The binary log as a change source: it keeps a reader at the log's end, and proves the cache
 * fresh.
 *
 * <p>It runs three threads for each datasource: they tail the log, watch the server, and count the
 * children of foreign keys. It invalidates the cache before it tells the feed.
 */
package io.rowgate.mysql.binlog;
