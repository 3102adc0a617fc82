package io.rowgate.http;

import io.rowgate.auth.Authenticator;
import io.rowgate.config.ClientLimits;
import java.util.concurrent.atomic.AtomicInteger;

/** What the HTTP servers of all event loops share in deciding who gets in. */
public final class Perimeter {
  private final BrowserGuard browsers;
  private final Authenticator authenticator;
  private final StreamQuota streams;
  private final Handshakes handshakes;
  private final AtomicInteger connections = new AtomicInteger();

  public Perimeter(BrowserGuard browsers, Authenticator authenticator, ClientLimits limits) {
    this.browsers = browsers;
    this.authenticator = authenticator;
    streams = new StreamQuota(limits);
    handshakes = new Handshakes(limits.handshakes());
  }

  BrowserGuard browsers() {
    return browsers;
  }

  Authenticator authenticator() {
    return authenticator;
  }

  StreamQuota streams() {
    return streams;
  }

  Handshakes handshakes() {
    return handshakes;
  }

  AtomicInteger connections() {
    return connections;
  }
}
