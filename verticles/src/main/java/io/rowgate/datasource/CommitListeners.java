package io.rowgate.datasource;

import io.rowgate.cache.Invalidation;
import io.rowgate.cache.Invalidator;
import io.rowgate.schema.Table;
import io.rowgate.sql.write.OwnChange;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/**
 * Who hears of a datasource's commits besides its cache, and so what a write must find out about
 * its rows. Any thread may use it.
 */
public final class CommitListeners {
  private final String datasource;
  private final Invalidator invalidator;
  private final List<Consumer<List<OwnChange>>> listeners = new CopyOnWriteArrayList<>();
  private volatile Peers peers = Peers.NONE;

  CommitListeners(String datasource, Invalidator invalidator) {
    this.datasource = datasource;
    this.invalidator = invalidator;
  }

  /**
   * Has writes capture their rows, and gives them to the listener after each commit, on the
   * committing thread. The order is that of the commits only where the committer is serial.
   */
  public void onOwnChanges(Consumer<List<OwnChange>> listener) {
    listeners.add(listener);
  }

  /** Passes changes to the listeners. A backend calls it for those that other writers made. */
  public void report(List<OwnChange> changes) {
    if (!changes.isEmpty()) {
      listeners.forEach(listener -> listener.accept(changes));
    }
  }

  /** Makes each write wait for the other nodes before it is acknowledged. */
  public void setPeers(Peers peers) {
    this.peers = peers;
  }

  /** See {@link Peers#invalidate}. */
  void tellPeers(Invalidation invalidation, Runnable acknowledge) {
    peers.invalidate(datasource, invalidation, acknowledge);
  }

  boolean capturesChanges() {
    return !listeners.isEmpty();
  }

  /** A peer's cache may be configured otherwise than this node's. */
  boolean isCachedAnywhere(Table table) {
    return peers != Peers.NONE || invalidator.covers(table);
  }
}
