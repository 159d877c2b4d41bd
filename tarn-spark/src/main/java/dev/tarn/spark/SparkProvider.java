package dev.tarn.spark;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.task.Cluster;
import dev.tarn.core.task.ClusterProvider;
import java.lang.reflect.InvocationTargetException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Starts Spark's driver in this process.
 *
 * <p>Spark and Tarn use other versions of Arrow, Parquet, Jackson and more, so neither ever sees
 * the other's libraries. Here Spark gets a {@link SparkLoader}, and on an executor Tarn gets a
 * class loader of its own.
 */
public final class SparkProvider implements ClusterProvider {
  private static final String SLF4J_PROVIDER = "slf4j.provider";
  private static final String LOG4J_FILE = "log4j2.configurationFile";

  // Spark's native libraries load only once in a process.
  private static @Nullable ClassLoader spark;

  @Override
  public Cluster connect(String master, Map<String, String> settings, Consumer<String> notices) {
    Master address = Master.parse(master);
    return new Reconnecting(() -> start(address, settings, notices));
  }

  private static Application start(
      Master address, Map<String, String> settings, Consumer<String> notices) {
    String master = address.text();
    address.checkReachable();
    Map<String, String> properties = new HashMap<>(address.defaults());
    SparkHome home = Submit.isRunning() ? null : SparkHome.find(System.getenv(), notices);
    if (home != null) {
      properties.putAll(home.defaults());
    }
    settings.forEach((name, value) -> properties.put("spark." + name, value));
    Thread thread = Thread.currentThread();
    ClassLoader callers = thread.getContextClassLoader();
    try {
      ClassLoader loader = loader(home);
      thread.setContextClassLoader(loader);
      return (Application)
          loader
              .loadClass(SparkLoader.JOB_PACKAGE + "SparkCluster")
              .getConstructor(String.class, Map.class)
              .newInstance(master, properties);
    } catch (ReflectiveOperationException | LinkageError e) {
      Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
      throw new TarnException(
          ErrorCode.SPARK_FAILED,
          cause,
          "Spark did not start with the master %s (%s): check the master, and that SPARK_HOME holds"
              + " the cluster's release of Spark 4",
          master,
          String.valueOf(cause).lines().findFirst().orElse(""));
    } finally {
      thread.setContextClassLoader(callers);
    }
  }

  private static synchronized ClassLoader loader(@Nullable SparkHome home)
      throws ReflectiveOperationException {
    if (spark == null && home == null) {
      spark = new SparkLoader(List.of(), ClassLoader.getSystemClassLoader());
    } else if (spark == null && home != null) {
      ClassLoader loader = new SparkLoader(home.classPath(), ClassLoader.getPlatformClassLoader());
      startLogging(loader, home);
      spark = loader;
    }
    return requireNonNull(spark);
  }

  // Both copies of SLF4J read the same property, and Tarn's provider is no use to Spark's.
  private static void startLogging(ClassLoader loader, SparkHome home)
      throws ReflectiveOperationException {
    if (!home.configuresLogging() && System.getProperty(LOG4J_FILE) == null) {
      System.setProperty(
          LOG4J_FILE, requireNonNull(SparkHome.class.getResource("quiet.properties")).toString());
    }
    LoggerFactory.getILoggerFactory();
    String provider = System.clearProperty(SLF4J_PROVIDER);
    try {
      Thread.currentThread().setContextClassLoader(loader);
      loader.loadClass("org.slf4j.LoggerFactory").getMethod("getILoggerFactory").invoke(null);
    } finally {
      if (provider != null) {
        System.setProperty(SLF4J_PROVIDER, provider);
      }
    }
  }
}
