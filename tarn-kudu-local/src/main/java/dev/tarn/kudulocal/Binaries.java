package dev.tarn.kudulocal;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** Kudu's servers, unpacked from the {@code kudu-binary} jar on the class path. */
final class Binaries {
  private static final String MARKER = "/META-INF/apache-kudu-test-binary.properties";

  private static @Nullable Path home;

  private Binaries() {}

  /** The folder with {@code bin} and {@code lib}. It is removed when the JVM ends. */
  static synchronized Path home() throws IOException {
    if (home == null) {
      Path folder = Files.createTempDirectory("kudu-binary");
      Runtime.getRuntime().addShutdownHook(new Thread(() -> delete(folder)));
      unpack(folder);
      home = folder;
    }
    return home;
  }

  static void delete(Path folder) {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void unpack(Path folder) throws IOException {
    URL marker = requireNonNull(Binaries.class.getResource(MARKER), "kudu-binary is missing");
    JarURLConnection connection = (JarURLConnection) marker.openConnection();
    connection.setUseCaches(false);
    try (ZipFile jar = connection.getJarFile()) {
      for (ZipEntry entry : jar.stream().toList()) {
        String name = entry.getName().substring(entry.getName().indexOf('/') + 1);
        if (!entry.isDirectory() && (name.startsWith("bin/") || name.startsWith("lib/"))) {
          Path file = folder.resolve(name);
          Files.createDirectories(file.getParent());
          try (InputStream content = jar.getInputStream(entry)) {
            Files.copy(content, file);
          }
          file.toFile().setExecutable(true);
        }
      }
    }
  }
}
