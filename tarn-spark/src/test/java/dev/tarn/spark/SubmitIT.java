package dev.tarn.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An installation of Tarn under spark-submit, shipped to the executors of a local cluster. */
class SubmitIT {
  @TempDir Path folder;

  @Test
  void runsACommandOnExecutorsThatHaveOnlySpark() throws Exception {
    Path warehouse = folder.resolve("warehouse");
    String script =
        """
        CREATE TABLE t (id INT PRIMARY KEY, seen TIMESTAMPTZ);
        INSERT INTO t SELECT i, TIMESTAMPTZ '2026-03-29 00:00:00Z' + INTERVAL (i) HOUR FROM range(48) r(i);
        SET TimeZone = 'Europe/Prague';
        CREATE ANALYTICAL VIEW v AS SELECT seen::DATE AS day, count(*) AS n FROM t GROUP BY ALL;
        REFRESH ANALYTICAL VIEW v""";
    List<String> arguments =
        List.of(
            "org.apache.spark.deploy.SparkSubmit",
            "--master",
            "local-cluster[2,1,1024]",
            "--conf=spark.tarn.sharedInstallation=false",
            "--conf=spark.local.dir=" + folder,
            "--conf=spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1",
            "--class=" + Submit.class.getName(),
            install().toString(),
            "sql",
            "-w",
            warehouse.toString(),
            "-e",
            script);
    ProcessBuilder submit = TestSpark.spark(arguments);
    // The workers keep their executors' files in the home.
    Path home = Files.createDirectory(folder.resolve("spark-home"));
    Path jars = Files.createSymbolicLink(home.resolve("jars"), TestSpark.home().resolve("jars"));
    submit.environment().put("SPARK_HOME", home.toString());

    Command command = Command.run(submit, folder, output -> {});
    Files.delete(jars);

    assertThat(command.status()).as(command.output()).isZero();
    assertThat(command.output()).contains("(on Spark)");
    try (TarnSql tarn = new TarnSql(warehouse)) {
      assertThat(tarn.run("FROM v"))
          .containsExactly("2026-03-29|22", "2026-03-30|24", "2026-03-31|2");
    }
  }

  /** Lays this class path out as a release is, and returns the jar to submit. */
  private Path install() throws IOException {
    Path lib = Files.createDirectories(folder.resolve("tarn/lib"));
    Path own = Files.createDirectories(folder.resolve("tarn/spark")).resolve("tarn-spark.jar");
    List<String> ownParts = new ArrayList<>();
    int number = 0;
    for (String name : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      Path entry = Path.of(name);
      if (name.matches(".*(apache/spark|scala-lang|aws|test-classes).*")) {
        continue;
      }
      if (Files.exists(entry.resolve("dev/tarn/spark"))) {
        ownParts.addAll(List.of("-C", name, "."));
      } else if (Files.exists(entry.resolve("dev")) || Files.exists(entry.resolve("META-INF"))) {
        jar(lib.resolve("classes-" + number++ + ".jar"), List.of("-C", name, "."));
      } else if (name.endsWith(".jar")) {
        Files.copy(entry, lib.resolve(entry.getFileName()));
      }
    }
    jar(own, ownParts);
    return own;
  }

  private static void jar(Path file, List<String> parts) {
    String[] arguments =
        Stream.concat(Stream.of("c0f", file.toString()), parts.stream()).toArray(String[]::new);
    assertThat(ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }
}
