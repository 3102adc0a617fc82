package io.rowgate.mysql.binlog;

import io.rowgate.cache.Invalidator;
import io.rowgate.codecs.Row;
import io.rowgate.feed.source.Cascade;
import io.rowgate.feed.source.CascadeStep;
import io.rowgate.feed.source.ChangeSink;
import io.rowgate.feed.source.LogPosition;
import io.rowgate.feed.source.ResetReason;
import io.rowgate.feed.source.ResumeToken;
import io.rowgate.mysql.binlog.protocol.BinlogOffset;
import io.rowgate.schema.Table;
import java.util.Collection;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Drops from the cache whatever the tailer reports, before subscribers hear of it, so that one who
 * reads in answer to an event is not given the cached row from before it.
 */
final class EvictingSink implements ChangeSink {
  private final Invalidator cache;
  private final FreshnessProof proof;
  private final ChildCounts children;
  private final ChangeSink feed;
  private @Nullable LogPosition evictedTo;

  EvictingSink(Invalidator cache, FreshnessProof proof, ChildCounts children, ChangeSink feed) {
    this.children = children;
    this.cache = cache;
    this.proof = proof;
    this.feed = feed;
  }

  @Override
  public void startAt(LogPosition position) {
    evictedTo = position;
    children.startAt(BinlogOffset.of(position));
    feed.startAt(position);
  }

  @Override
  public void token(@Nullable ResumeToken token) {
    feed.token(token);
  }

  @Override
  public void row(
      long ordinal, long timeMillis, Table table, @Nullable Row before, @Nullable Row after) {
    cache.evictChanged(table, before, after);
    children.row(ordinal, table, before, after);
    feed.row(ordinal, timeMillis, table, before, after);
  }

  @Override
  public void cascade(long ordinal, long timeMillis, Cascade logged) {
    Cascade cascade = children.judge(logged);
    Row root = Objects.requireNonNull(cascade.before());
    for (Cascade.Branch branch : cascade.branches()) {
      evict(branch.first(), root, branch.children() == Cascade.Children.NONE);
    }
    feed.cascade(ordinal, timeMillis, cascade);
  }

  private void evict(CascadeStep step, Row root, boolean childless) {
    Table child = step.child();
    String parent = step.roots().isEmpty() ? null : step.classes().of(root, step.roots());
    if (child != null && parent != null) {
      cache.evictChildren(child, step.classes(), parent);
    } else if (!childless) {
      cache.flush(Set.of(step.key().child()), ResetReason.CASCADE.wireName());
    }
    if (!childless) {
      cache.flush(step.beyond(), ResetReason.CASCADE.wireName());
      step.next().forEach(next -> evict(next, root, false));
    }
  }

  /** A restore is found within seconds, but the write that follows must not be read past. */
  @Override
  public void reopened(String table) {
    cache.flush(Set.of(table), ResetReason.SCHEMA_CHANGE.wireName());
  }

  @Override
  public void reset(Collection<String> tables, ResetReason reason) {
    cache.flush(tables, reason.wireName());
    children.forget(tables);
    feed.reset(tables, reason);
  }

  @Override
  public void resetAll(ResetReason reason) {
    cache.flushAll(reason.wireName());
    children.forgetAll();
    feed.resetAll(reason);
  }

  @Override
  public void commit(LogPosition end) {
    evictedTo = end;
    children.commit(BinlogOffset.of(end));
    feed.commit(end);
  }

  @Override
  public void flush() {
    feed.flush();
    if (evictedTo != null) {
      proof.evictedTo(BinlogOffset.of(evictedTo));
    }
  }

  @Override
  public boolean isOpen() {
    return true;
  }
}
