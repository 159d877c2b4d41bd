package dev.tarn.cli.ingest;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.ingest.source.LiveSources;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** Loads the live sources from {@code live/} in Tarn's home. In a checkout it first builds them. */
final class LiveModule {
  private LiveModule() {}

  static LiveSources load(PrintWriter err) {
    String home = System.getProperty("tarn.home");
    String checkout = System.getProperty("tarn.checkout");
    Path folder = Path.of(Objects.toString(home, ""), "live");
    try {
      if (home != null && checkout != null && !Files.isDirectory(folder)) {
        build(Path.of(checkout), folder, err);
      }
      if (home == null || !Files.isDirectory(folder)) {
        throw new TarnException(
            ErrorCode.NOT_SUPPORTED,
            "This installation has no live sources: start Tarn through its tarn script");
      }
      List<URL> jars = new ArrayList<>();
      try (Stream<Path> files = Files.list(folder)) {
        for (Path jar : files.sorted().toList()) {
          jars.add(jar.toUri().toURL());
        }
      }
      ClassLoader loader =
          new URLClassLoader(jars.toArray(URL[]::new), LiveModule.class.getClassLoader());
      // Kafka's classes look for each other through this, and new threads inherit it.
      Thread.currentThread().setContextClassLoader(loader);
      return ServiceLoader.load(LiveSources.class, loader).findFirst().orElseThrow();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void build(Path checkout, Path folder, PrintWriter err) throws IOException {
    err.println(
        "Building the live sources. This happens on their first use and after a source change.");
    Process build =
        new ProcessBuilder(checkout.resolve("tarn-live/build-image").toString(), folder.toString())
            .redirectErrorStream(true)
            .start();
    build.getOutputStream().close();
    String output = new String(build.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (build.onExit().join().exitValue() != 0) {
      throw new TarnException(
          ErrorCode.SOURCE_FAILED, "The live sources did not build:%n%s", output);
    }
  }
}
