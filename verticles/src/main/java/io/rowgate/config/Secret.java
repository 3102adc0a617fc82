package io.rowgate.config;

/** A password or key, which does not show when it is printed. */
public record Secret(String value) {
  @Override
  public String toString() {
    return "(secret)";
  }
}
