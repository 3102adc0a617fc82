package io.rowgate.feed;

import io.rowgate.datasource.Datasource;

/** A backend that can tell of its changes. */
public interface FeedBackend {
  /** Called once, before the datasource serves requests. The feed starts and closes the source. */
  ChangeSource changeSource(Datasource datasource);
}
