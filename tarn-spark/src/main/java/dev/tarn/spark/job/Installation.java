package dev.tarn.spark.job;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.module.OptionalModule;
import dev.tarn.core.task.Cluster;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;

/** Brings this very release of Tarn to the executors, so that workers need only Spark. */
final class Installation implements AutoCloseable {
  private final JavaSparkContext spark;
  private @Nullable Host host;

  Installation(JavaSparkContext spark) {
    this.spark = spark;
  }

  /** Waits until the first job, by when the warehouse has loaded the modules that it needs. */
  synchronized Host host() {
    if (host == null) {
      try {
        host = spark.isLocal() ? new Host(List.of()) : install();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      } catch (URISyntaxException e) {
        throw new IllegalStateException(e);
      }
    }
    return host;
  }

  private Host install() throws IOException, URISyntaxException {
    Path own = Path.of(Host.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    if (!spark.getConf().get("spark.jars", "").contains(own.getFileName().toString())) {
      spark.addJar(asJar(own).toUri().toString());
    }
    List<Path> libraries = libraries();
    if (spark.getConf().getBoolean("spark.tarn.sharedInstallation", false)) {
      return new Host(libraries.stream().map(Path::toString).toList());
    }
    List<String> names = new ArrayList<>();
    for (Path library : libraries) {
      Path jar = asJar(library);
      String name = jar.getFileName().toString();
      if (!names.contains(name)) {
        names.add(name);
        spark.addFile(jar.toUri().toString());
      }
      if (name.startsWith("duckdb_jdbc")) {
        shipUnpackedDuckDb(requireNonNull(jar.getParent()));
      }
    }
    return new Host(names);
  }

  // The launcher moves the native library out of its jar, and DuckDB then looks beside that.
  private void shipUnpackedDuckDb(Path folder) throws IOException {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "libduckdb_java.*")) {
      files.forEach(file -> spark.addFile(file.toUri().toString()));
    }
  }

  private static List<Path> libraries() throws URISyntaxException {
    List<Path> libraries = new ArrayList<>();
    if (Cluster.class.getClassLoader() instanceof URLClassLoader submitted) {
      for (URL url : submitted.getURLs()) {
        libraries.add(Path.of(url.toURI()));
      }
    } else {
      Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
          .forEach(entry -> libraries.add(Path.of(entry)));
    }
    libraries.addAll(OptionalModule.loadedJars());
    return libraries.stream().filter(Files::exists).map(Path::toAbsolutePath).toList();
  }

  /** Spark ships no folders, which a class path has when Tarn runs from its build. */
  private static Path asJar(Path entry) throws IOException {
    if (!Files.isDirectory(entry)) {
      return entry;
    }
    Path jar = Files.createTempFile(Host.scratch(), "classes-", ".jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
        Stream<Path> files = Files.walk(entry)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        out.putNextEntry(new JarEntry(entry.toUri().relativize(file.toUri()).getPath()));
        Files.copy(file, out);
      }
    }
    return jar;
  }

  @Override
  public void close() {
    Host.release();
  }
}
