package dev.tarn.spark;

import java.net.URISyntaxException;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * The entry point for {@code spark-submit}: runs a {@code tarn} command on the master that it was
 * given. Spark is on the class path already, so here it is Tarn that gets a class loader.
 */
public final class Submit {
  private static final String RUNNING = "tarn.spark.submitted";

  private Submit() {}

  public static void main(String[] arguments)
      throws ReflectiveOperationException, URISyntaxException {
    Path jar = Path.of(Submit.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    Path libraries = jar.resolveSibling("../lib").normalize();
    String master = System.getProperty("spark.master");
    if (master == null || !Files.isDirectory(libraries)) {
      System.err.println(
          "Error [SPARK_FAILED]: Run this jar where Tarn installed it, with spark-submit in client"
              + " mode");
      System.exit(1);
    }
    System.setProperty(RUNNING, "true");
    System.setProperty("tarn.home", String.valueOf(libraries.getParent()));
    ClassLoader tarn =
        new URLClassLoader(
            "tarn",
            SparkLoader.urls(SparkLoader.jarsIn(libraries)),
            ClassLoader.getPlatformClassLoader());
    Thread.currentThread().setContextClassLoader(tarn);
    String[] command =
        Stream.concat(Stream.of("--spark=" + master), Stream.of(arguments)).toArray(String[]::new);
    tarn.loadClass("dev.tarn.cli.Main")
        .getMethod("main", String[].class)
        .invoke(null, (Object) command);
  }

  static boolean isRunning() {
    return Boolean.getBoolean(RUNNING);
  }
}
