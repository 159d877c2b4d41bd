package dev.tarn.core.module;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A heavy part of Tarn whose jars lie in a folder of their own in Tarn's home, and load on first
 * use. A checkout builds that folder first.
 */
public enum OptionalModule {
  LIVE("live sources"),
  S3("object storage"),
  SPARK("Spark");

  private static final Map<OptionalModule, ClassLoader> LOADERS =
      new EnumMap<>(OptionalModule.class);

  private final String subject;

  OptionalModule(String subject) {
    this.subject = subject;
  }

  /** The module's implementation of a service, or the class path's if that has one. */
  public <T> T service(Class<T> type, Consumer<String> notices) {
    return ServiceLoader.load(type, type.getClassLoader())
        .findFirst()
        .or(() -> ServiceLoader.load(type, loader(notices)).findFirst())
        .orElseThrow(this::missing);
  }

  /** The module's own jars, without those that all of Tarn shares. */
  private List<Path> jars(Consumer<String> notices) {
    String home = System.getProperty("tarn.home");
    if (home == null) {
      throw missing();
    }
    Path folder = Path.of(home, folderName());
    String checkout = System.getProperty("tarn.checkout");
    try {
      if (checkout != null && !Files.isDirectory(folder)) {
        notices.accept(
            "Building the support for "
                + subject
                + ". This happens on its first use and after a source change.");
        build(Path.of(checkout), folder);
      }
      if (!Files.isDirectory(folder)) {
        throw missing();
      }
      try (Stream<Path> files = Files.list(folder)) {
        return files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The jars of the modules that this process has loaded. */
  public static List<Path> loadedJars() {
    synchronized (LOADERS) {
      return LOADERS.keySet().stream()
          .flatMap(module -> module.jars(unused -> {}).stream())
          .toList();
    }
  }

  private ClassLoader loader(Consumer<String> notices) {
    synchronized (LOADERS) {
      return LOADERS.computeIfAbsent(
          this,
          unused ->
              new URLClassLoader(
                  jars(notices).stream().map(OptionalModule::url).toArray(URL[]::new),
                  OptionalModule.class.getClassLoader()));
    }
  }

  private static URL url(Path jar) {
    try {
      return jar.toUri().toURL();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void build(Path checkout, Path folder) throws IOException {
    Process build =
        new ProcessBuilder(
                checkout.resolve("build/module").toString(), folderName(), folder.toString())
            .redirectErrorStream(true)
            .start();
    build.getOutputStream().close();
    String output = new String(build.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (build.onExit().join().exitValue() != 0) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED, "The support for %s did not build:%n%s", subject, output);
    }
  }

  private String folderName() {
    return name().toLowerCase(Locale.ROOT);
  }

  private TarnException missing() {
    return new TarnException(
        ErrorCode.NOT_SUPPORTED,
        "This installation has no support for %s: start Tarn through its tarn script, or put tarn-%s on the class path",
        subject,
        folderName());
  }
}
