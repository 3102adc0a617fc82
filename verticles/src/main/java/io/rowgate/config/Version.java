package io.rowgate.config;

import java.util.ResourceBundle;

/** Rowgate's version, as the build wrote it. */
public final class Version {
  private Version() {}

  public static String current() {
    return ResourceBundle.getBundle("io.rowgate.config.build").getString("version");
  }
}
