package io.rowgate.datasource;

import io.rowgate.cache.Invalidation;

/** The other nodes that cache this datasource's rows. */
public interface Peers {
  Peers NONE = (datasource, invalidation, then) -> then.run();

  /**
   * Has the peers drop what one commit changed, and then runs {@code acknowledge} exactly once, on
   * any thread. Must not block.
   */
  void invalidate(String datasource, Invalidation invalidation, Runnable acknowledge);
}
