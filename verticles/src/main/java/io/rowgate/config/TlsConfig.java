package io.rowgate.config;

/** The {@code server.tls} section: the paths of two PEM files. */
public record TlsConfig(String cert, String key) {
  static TlsConfig read(Section section) {
    return new TlsConfig(section.requiredFile("cert"), section.requiredFile("key"));
  }
}
