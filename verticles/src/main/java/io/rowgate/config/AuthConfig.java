package io.rowgate.config;

/** The {@code auth} section. */
public record AuthConfig(boolean allowAnonymous) {
  static AuthConfig read(Section section) {
    return new AuthConfig(section.flag("allow_anonymous", false));
  }

  /** Whether the operator has decided who may connect, so that the gateway may be exposed. */
  public boolean permitsExposure() {
    return allowAnonymous;
  }
}
