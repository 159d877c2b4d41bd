package dev.tarn.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The rules between packages and modules. This module is the one that sees all the others. */
class ArchitectureTest {
  private static final List<String> EVERYWHERE =
      List.of(
          "java",
          "javax",
          "org.jspecify",
          "com.google.errorprone.annotations",
          "dev.tarn.core",
          "org.apache.arrow",
          "org.roaringbitmap",
          "org.slf4j");

  /** What each module may use besides. */
  private static final Map<String, List<String>> USES =
      Map.ofEntries(
          uses("core"),
          uses("duckdb", "org.duckdb", "com.fasterxml.jackson"),
          uses(
              "lake",
              "dev.tarn.duckdb",
              "com.sun.management",
              "org.apache.iceberg",
              "org.apache.parquet",
              "org.apache.hadoop",
              "org.sqlite",
              "org.postgresql",
              "com.fasterxml.jackson",
              "com.github.benmanes.caffeine",
              "com.github.luben.zstd"),
          uses("engine", "dev.tarn.duckdb", "org.antlr.v4.runtime", "com.fasterxml.jackson"),
          uses(
              "ingest",
              "com.fasterxml.jackson",
              "com.github.luben.zstd",
              "jakarta.el",
              "org.apache.el",
              "org.apache.avro",
              "org.apache.parquet",
              "org.apache.hadoop"),
          uses(
              "embedded",
              "dev.tarn.duckdb",
              "dev.tarn.engine",
              "dev.tarn.kudu",
              "dev.tarn.lake",
              "com.fasterxml.jackson"),
          uses("kudu", "org.apache.kudu", "com.stumbleupon.async", "com.fasterxml.jackson"),
          uses(
              "server",
              "dev.tarn.duckdb",
              "dev.tarn.embedded",
              "dev.tarn.engine",
              "dev.tarn.ingest",
              "io.netty",
              "io.prometheus",
              "org.eclipse.jetty",
              "com.fasterxml.jackson"),
          uses(
              "cli",
              "dev.tarn.duckdb",
              "dev.tarn.embedded",
              "dev.tarn.engine",
              "dev.tarn.ingest",
              "dev.tarn.lake",
              "dev.tarn.server",
              "picocli",
              "org.jline",
              "org.sqlite.util",
              "com.fasterxml.jackson"));

  private static Map.Entry<String, List<String>> uses(String module, String... packages) {
    return Map.entry(module, List.of(packages));
  }

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("/test-classes/"))
          .withImportOption(location -> !location.contains("/dev/tarn/servers/"))
          .importPackages("dev.tarn");

  static Set<String> modules() {
    return USES.keySet();
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.tarn.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void everyClassBelongsToAKnownModule() {
    classes()
        .should()
        .resideInAnyPackage(withSubpackages(modules().stream().map(name -> "dev.tarn." + name)))
        .check(CLASSES);
  }

  @ParameterizedTest
  @MethodSource("modules")
  void aModuleUsesOnlyWhatItIsMeantTo(String module) {
    String own = "dev.tarn." + module;
    Stream<String> allowed =
        Stream.of(List.of(own), EVERYWHERE, USES.get(module)).flatMap(List::stream);
    classes()
        .that()
        .resideInAPackage(own + "..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(withSubpackages(allowed))
        .check(CLASSES);
  }

  @Test
  void commandsGetTheStandardStreamsFromTheirContext() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(Main.class, Warnings.class)
        .should()
        .accessField(System.class, "out")
        .orShould()
        .accessField(System.class, "err")
        .check(CLASSES);
  }

  private static String[] withSubpackages(Stream<String> packages) {
    return packages.map(name -> name + "..").toArray(String[]::new);
  }
}
