package dev.tarn.spark;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An installation of Spark: its jars and its configuration. */
record SparkHome(Path root, Path conf) {
  /**
   * The one that {@code SPARK_HOME} names. A checkout has its own in {@code target/spark}, which
   * the launcher names by default, and fills it from Maven on first use.
   */
  static SparkHome find(Map<String, String> environment, Consumer<String> notices) {
    String checkout = System.getProperty("tarn.checkout");
    Path own = checkout == null ? null : Path.of(checkout, "target", "spark");
    String named = environment.getOrDefault("SPARK_HOME", "");
    Path root = named.isEmpty() ? own : Path.of(named);
    if (root == null) {
      throw new TarnException(
          ErrorCode.SPARK_FAILED,
          "Tarn does not include Spark: set SPARK_HOME to an installation of your cluster's release"
              + " of Spark 4");
    }
    Path jars = root.resolve("jars");
    if (checkout != null && root.equals(own) && !Files.isDirectory(jars)) {
      notices.accept("SPARK_HOME is not set, so Spark is taken from Maven. This happens once.");
      fetch(Path.of(checkout, "tarn-spark"), jars, List.of());
    }
    if (!Files.isDirectory(jars)
        || SparkLoader.jarsIn(jars).stream()
            .noneMatch(jar -> jar.getFileName().toString().startsWith("spark-core_2.13-4."))) {
      throw new TarnException(
          ErrorCode.SPARK_FAILED,
          "SPARK_HOME is %s, which has no jars/spark-core_2.13-4.*.jar: set it to an installation of"
              + " Spark 4",
          root);
    }
    String conf = environment.getOrDefault("SPARK_CONF_DIR", "");
    return new SparkHome(root, conf.isEmpty() ? root.resolve("conf") : Path.of(conf));
  }

  /** Fills a folder with Spark's jars, wholly or not at all. */
  static void fetch(Path module, Path jars, List<String> mavenOptions) {
    try {
      Path staging = Files.createTempDirectory(Files.createDirectories(jars.getParent()), "jars");
      List<String> command =
          new ArrayList<>(
              List.of("mvn", "-B", "-q", "dependency:copy-dependencies", "-Djars=" + staging));
      command.addAll(mavenOptions);
      Process maven =
          new ProcessBuilder(command)
              .directory(module.resolve("runtime").toFile())
              .redirectErrorStream(true)
              .start();
      maven.getOutputStream().close();
      String output = new String(maven.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      boolean fetched = maven.onExit().join().exitValue() == 0;
      if (!fetched || !staging.toFile().renameTo(jars.toFile())) {
        for (Path jar : SparkLoader.jarsIn(staging)) {
          Files.delete(jar);
        }
        Files.delete(staging);
      }
      // Another process may have been quicker.
      if (!Files.isDirectory(jars)) {
        throw new IOException(output.strip());
      }
    } catch (IOException e) {
      throw new TarnException(
          ErrorCode.SPARK_FAILED,
          e,
          "Maven did not fetch Spark, so set SPARK_HOME to an installation of it: %s",
          e.getMessage());
    }
  }

  List<Path> classPath() {
    return Stream.concat(Stream.of(conf), SparkLoader.jarsIn(root.resolve("jars")).stream())
        .toList();
  }

  boolean configuresLogging() {
    return Files.exists(conf.resolve("log4j2.properties"));
  }

  /** What spark-submit would read from {@code spark-defaults.conf}. */
  Map<String, String> defaults() {
    Path file = conf.resolve("spark-defaults.conf");
    Properties properties = new Properties();
    if (Files.exists(file)) {
      try (Reader text =
          new InputStreamReader(Files.newInputStream(file), StandardCharsets.UTF_8)) {
        properties.load(text);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return properties.stringPropertyNames().stream()
        .filter(name -> name.startsWith("spark."))
        .collect(Collectors.toMap(name -> name, name -> properties.getProperty(name).strip()));
  }
}
