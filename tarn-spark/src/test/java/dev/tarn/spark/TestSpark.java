package dev.tarn.spark;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A Spark home from Maven, and the processes that tests start from it. All bind loopback. */
final class TestSpark {
  private static final Path MODULE = Path.of(System.getProperty("basedir", ".")).toAbsolutePath();

  /** These JVMs live for seconds, so the optimizing compiler would only take their time. */
  static final List<String> JAVA_OPTIONS =
      List.of(
          "-XX:TieredStopAtLevel=1",
          "-XX:+UseSerialGC",
          "-Duser.timezone=UTC",
          "-Dfile.encoding=UTF-8",
          "--add-opens=java.base/java.nio=ALL-UNNAMED",
          "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED");

  private TestSpark() {}

  static synchronized Path home() {
    Path home = MODULE.resolve("target/spark-home");
    if (!Files.isDirectory(home.resolve("jars"))) {
      SparkHome.fetch(MODULE, home.resolve("jars"), List.of("-Psql"));
    }
    return home;
  }

  static Path resource(String name) {
    return MODULE.resolve("src/test/resources").resolve(name);
  }

  /** A JVM with Spark as its class path. */
  static ProcessBuilder spark(List<String> arguments) {
    return java(home().resolve("jars") + File.separator + "*", arguments);
  }

  static ProcessBuilder java(String classPath, List<String> arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(JAVA_OPTIONS);
    command.addAll(List.of("-cp", classPath));
    command.addAll(arguments);
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().remove("CLASSPATH");
    builder.environment().remove("SPARK_CONF_DIR");
    builder.environment().put("SPARK_HOME", home().toString());
    builder.environment().put("SPARK_SCALA_VERSION", "2.13");
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    builder.environment().put("SPARK_LOCAL_HOSTNAME", "127.0.0.1");
    builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    return builder;
  }

  /** Kills a process and all that it has started. */
  static void kill(Process process) {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    children.forEach(ProcessHandle::destroyForcibly);
  }
}
