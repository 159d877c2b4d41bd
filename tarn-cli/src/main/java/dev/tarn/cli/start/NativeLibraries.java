package dev.tarn.cli.start;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Locale;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.sqlite.util.LibraryLoaderUtil;

/**
 * Unpacks the native libraries into a new folder, for the launcher. DuckDB and SQLite otherwise
 * copy them out of their jars at every start.
 */
public final class NativeLibraries {
  private static final String DUCKDB_LIBRARY = "libduckdb_java.so_";

  private NativeLibraries() {}

  public static void main(String[] arguments) throws IOException, URISyntaxException {
    Path folder = Path.of(arguments[0]).toAbsolutePath();
    // The folder appears whole or not at all.
    Path draft = Files.createTempDirectory(requireNonNull(folder.getParent()), "draft");
    try {
      unpackDuckDb(draft);
      unpackSqlite(draft);
      Files.move(draft, folder, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException | RuntimeException failure) {
      try (Stream<Path> files = Files.list(draft)) {
        for (Path file : files.toList()) {
          Files.delete(file);
        }
      }
      Files.delete(draft);
      throw failure;
    }
  }

  /** DuckDB looks beside its jar only if the jar holds no library. */
  private static void unpackDuckDb(Path folder) throws IOException, URISyntaxException {
    String name = DUCKDB_LIBRARY + platform();
    URL library = resource("/" + name);
    copy(library, folder.resolve(name));
    Path jar = Path.of(((JarURLConnection) library.openConnection()).getJarFileURL().toURI());
    try (ZipFile whole = new ZipFile(jar.toFile());
        ZipOutputStream classes =
            new ZipOutputStream(Files.newOutputStream(folder.resolve("duckdb_jdbc.jar")))) {
      for (ZipEntry entry : whole.stream().toList()) {
        if (!entry.getName().startsWith(DUCKDB_LIBRARY)) {
          classes.putNextEntry(new ZipEntry(entry.getName()));
          whole.getInputStream(entry).transferTo(classes);
        }
      }
    }
  }

  private static String platform() {
    String system =
        System.getProperty("os.name").startsWith("Mac")
            ? "macos"
            : System.getProperty("os.name").toLowerCase(Locale.ROOT);
    return system
        + "_"
        + System.getProperty("os.arch").replace("aarch64", "arm64").replace("x86_64", "amd64");
  }

  private static void unpackSqlite(Path folder) throws IOException {
    String name = LibraryLoaderUtil.getNativeLibName();
    copy(resource(LibraryLoaderUtil.getNativeLibResourcePath() + "/" + name), folder.resolve(name));
  }

  private static URL resource(String name) {
    return requireNonNull(NativeLibraries.class.getResource(name), name);
  }

  private static void copy(URL resource, Path file) throws IOException {
    try (InputStream bytes = resource.openStream()) {
      Files.copy(bytes, file);
    }
  }
}
