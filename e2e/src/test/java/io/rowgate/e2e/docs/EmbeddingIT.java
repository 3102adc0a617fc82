package io.rowgate.e2e.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowgate.e2e.kit.Child;
import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Programs;
import io.rowgate.e2e.kit.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Follows {@code docs/embedding.md}: installs Rowgate, and builds a project elsewhere on it. */
class EmbeddingIT {
  private static final String EXAMPLE = "examples/src/main/java/io/rowgate/examples/Embedded.java";
  private static final String BUILD_AND_RUN =
      """
      mvn -q compile org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath -Dmdep.outputFile=classpath
      "$JAVA_HOME/bin/java" -XX:TieredStopAtLevel=1 -cp "target/classes:$(cat classpath)" io.rowgate.examples.Embedded "$DATABASE"
      """;

  private final Page page = new Page(Scratch.project().resolve("docs/embedding.md"));

  @Test
  void aProjectElsewhereEmbedsTheInstalledArtifacts() throws IOException {
    Programs.require("mvn", "maven");
    Path sources = Scratch.folder("sources");
    Child.run("sh", "-c", "cp -R --parents pom.xml */pom.xml */src/main " + sources);
    Path project = Scratch.folder("project");
    Files.writeString(project.resolve("pom.xml"), page.code("xml", "<project>"));
    Path folder = Files.createDirectories(project.resolve("src/main/java"));
    Files.copy(Scratch.project().resolve(EXAMPLE), folder.resolve("Embedded.java"));

    Database database = Engine.SQLITE.newDatabase();
    database.sql(Checkout.read(Scratch.project().resolve("conf/demo.sql"))).close();
    Map<String, String> environment =
        Map.of(
            "MAVEN_OPTS",
                "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dmaven.repo.local="
                    + repositoryWithoutRowgate(),
            "JAVA_HOME", System.getProperty("java.home"),
            "DATABASE", database.name());
    Child.start(List.of("sh", "-ec", page.code("sh", "mvn -q install")), environment, sources)
        .awaitSuccess();
    Scratch.delete(sources);
    assertThat(
            Child.start(List.of("sh", "-ec", BUILD_AND_RUN), environment, project).awaitSuccess())
        .contains("HTTP is on port", "[user_id, score, updated_at_ms] [[42, 99, ");
  }

  @Test
  void thePageQuotesTheExample() {
    assertThat(Checkout.read(Scratch.project().resolve(EXAMPLE)))
        .containsIgnoringWhitespaces(page.code("java", "RowgateVerticle"));
  }

  /** It links to all else that the user's repository has, so that little is downloaded. */
  private static Path repositoryWithoutRowgate() throws IOException {
    Path own = Path.of(System.getProperty("localRepository"));
    Path scratch = Scratch.folder("repository");
    Files.createDirectory(scratch.resolve("io"));
    for (Path parent : List.of(own, own.resolve("io"))) {
      try (Stream<Path> groups = Files.list(parent)) {
        for (Path group : groups.map(own::relativize).toList()) {
          if (!List.of("io", "io/rowgate").contains(group.toString())) {
            Files.createSymbolicLink(scratch.resolve(group), own.resolve(group));
          }
        }
      }
    }
    return scratch;
  }
}
