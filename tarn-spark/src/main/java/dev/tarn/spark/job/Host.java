package dev.tarn.spark.job;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkFiles;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks on an executor, with Tarn in a class loader that sees nothing of Spark's.
 *
 * @param classPath the names of files that Spark has shipped, or absolute paths
 */
record Host(List<String> classPath) implements Serializable {
  private static final String RUNNER = "dev.tarn.core.task.TaskRunner";

  private static @Nullable AutoCloseable runner;
  private static @Nullable Path scratch;

  byte[] run(byte[] task, int index, Iterator<byte[]> received, BiConsumer<Integer, byte[]> sent)
      throws Exception {
    Object running = runner(classPath);
    try {
      return (byte[])
          running
              .getClass()
              .getMethod("run", byte[].class, int.class, Iterator.class, BiConsumer.class)
              .invoke(running, task, index, received, sent);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof Error fatal) {
        throw fatal;
      }
      throw (Exception) requireNonNull(e.getCause());
    }
  }

  /** A folder on the disks that Spark uses for its own blocks, and clears. */
  static synchronized Path scratch() {
    if (scratch == null) {
      scratch = Utils.createTempDir(Utils.getLocalDir(SparkEnv.get().conf()), "tarn").toPath();
    }
    return scratch;
  }

  /** Ends the runner of a {@code local} master, whose tasks run in the driver. */
  static synchronized void release() {
    try (AutoCloseable old = runner) {
      runner = null;
      scratch = null;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  private static synchronized Object runner(List<String> classPath)
      throws ReflectiveOperationException, IOException {
    if (runner == null) {
      SparkEnv executor = SparkEnv.get();
      // DuckDB's native library loads only once in a process.
      ClassLoader tarn =
          executor.executorId().equals("driver") ? Host.class.getClassLoader() : load(classPath);
      int cores = Runtime.getRuntime().availableProcessors();
      runner =
          (AutoCloseable)
              tarn.loadClass(RUNNER)
                  .getConstructor(Path.class, int.class)
                  .newInstance(scratch(), executor.conf().getInt("spark.executor.cores", cores));
    }
    return runner;
  }

  private static ClassLoader load(List<String> classPath) throws IOException {
    URL[] urls = new URL[classPath.size()];
    for (int i = 0; i < urls.length; i++) {
      File named = new File(classPath.get(i));
      File file = named.isAbsolute() ? named : new File(SparkFiles.get(named.getName()));
      if (!file.exists()) {
        throw new IOException(
            "The executor has no " + file + ": set spark.tarn.sharedInstallation to false");
      }
      urls[i] = file.toURI().toURL();
    }
    return new URLClassLoader("tarn", urls, ClassLoader.getPlatformClassLoader());
  }
}
