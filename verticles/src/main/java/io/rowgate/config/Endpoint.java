package io.rowgate.config;

/** A host and a port. An IPv6 address is held bare, and printed in brackets as in a URL. */
public record Endpoint(String host, int port) {
  public Endpoint {
    host = host.replaceFirst("^\\[(.*)]$", "$1");
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
