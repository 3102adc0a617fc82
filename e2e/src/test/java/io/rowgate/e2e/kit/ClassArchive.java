package io.rowgate.e2e.kit;

import java.util.List;
import java.util.Map;

/** The launcher's class-data archive, made once, which saves each test's gateway a second. */
final class ClassArchive {
  static final List<String> FLAGS = make();

  private ClassArchive() {}

  private static List<String> make() {
    String jar = Setup.jar().toString();
    String launcher = Scratch.project().resolve("rowgate").toString();
    Child.start(List.of(launcher, "--version"), Map.of("ROWGATE_JAR", jar), Scratch.project())
        .awaitSuccess();
    // With -Xshare:on, an archive that the JVM cannot use fails the tests.
    return List.of("-XX:SharedArchiveFile=" + jar.replaceFirst("jar$", "jsa"), "-Xshare:on");
  }
}
