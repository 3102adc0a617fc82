package io.rowgate.app;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PackageOrderTest {
  /** As in docs/architecture.md: each may use only those before it. */
  private static final List<String> ORDER =
      Stream.of(
              """
              codecs config schema metrics loop plan openapi sql.session sql.read sql.write cache
              datasource.queue datasource feed.source feed.log feed.match feed.replay
              feed.snapshot feed feed.stream
              live.state live.match live live.stream
              sqlite mysql.connection mysql.dialect mysql.failover
              mysql.catalog mysql.check mysql mysql.binlog.protocol mysql.binlog.decode
              mysql.binlog.ddl mysql.binlog.history mysql.binlog.reader mysql.binlog cluster auth
              rows http.connection http.access http.routes http app"""
                  .split("\\s", -1))
          .map(name -> "io.rowgate." + name)
          .toList();

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("io.rowgate");

  @Test
  void everyPackageHasItsPlace() {
    assertThat(CLASSES.stream().map(JavaClass::getPackageName).distinct())
        .containsExactlyInAnyOrderElementsOf(ORDER);
  }

  @Test
  void everyPackageSaysWhatItIsFor() {
    assertThat(ORDER.subList(1, ORDER.size()))
        .allSatisfy(
            name ->
                assertThat(Path.of("src/main/java", name.replace('.', '/'), "package-info.java"))
                    .content()
                    .startsWith("/**"));
  }

  @Test
  void aPackageUsesOnlyThoseBeforeIt() {
    for (int i = 0; i < ORDER.size() - 1; i++) {
      noClasses()
          .that()
          .resideInAPackage(ORDER.get(i))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(ORDER.subList(i + 1, ORDER.size()).toArray(String[]::new))
          .check(CLASSES);
    }
  }

  @Test
  void onlyTheWiringNamesABackend() {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.rowgate.sqlite", "io.rowgate.mysql..", "io.rowgate.app")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "io.rowgate.sqlite", "io.rowgate.mysql..", "org.sqlite..", "com.mysql..")
        .check(CLASSES);
  }
}
