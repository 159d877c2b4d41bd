package dev.tarn.engine.script;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The SQL scripts, from this module's folder or from its jar of tests. */
public final class Scripts {
  private Scripts() {}

  /** {@code -Dscript=TEXT} picks those named so. */
  public static List<String> names() throws IOException, URISyntaxException {
    java.net.URI known = Scripts.class.getResource("/scripts/queries.slt").toURI();
    try (FileSystem jar =
            known.getScheme().equals("jar") ? FileSystems.newFileSystem(known, Map.of()) : null;
        Stream<Path> files = Files.list(Path.of(known).getParent())) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> name.contains(System.getProperty("script", "")))
          .sorted()
          .toList();
    }
  }

  public static List<String> lines(String name) {
    try (InputStream script = Scripts.class.getResourceAsStream("/scripts/" + name)) {
      return new String(script.readAllBytes(), StandardCharsets.UTF_8).lines().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
