package dev.tarn.spark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Loads Spark, and the one package of Tarn that uses Spark's classes. That package also sees the
 * rest of Tarn, but none of Tarn's libraries.
 */
final class SparkLoader extends URLClassLoader {
  static final String JOB_PACKAGE = "dev.tarn.spark.job.";

  static {
    registerAsParallelCapable();
  }

  SparkLoader(List<Path> spark, ClassLoader parent) {
    super("spark", urls(spark), parent);
    addURL(SparkLoader.class.getProtectionDomain().getCodeSource().getLocation());
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    return name.startsWith("dev.tarn.") && !name.startsWith(JOB_PACKAGE)
        ? SparkLoader.class.getClassLoader().loadClass(name)
        : super.loadClass(name, resolve);
  }

  static URL[] urls(List<Path> paths) {
    URL[] urls = new URL[paths.size()];
    try {
      for (int i = 0; i < urls.length; i++) {
        urls[i] = paths.get(i).toUri().toURL();
      }
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
    return urls;
  }

  /** The jars of a folder. */
  static List<Path> jarsIn(Path folder) {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
