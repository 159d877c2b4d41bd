package dev.tarn.spark.job;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * Waits for jobs, and says in Tarn's terms why one failed. Spark alone would wait for ever on a
 * cluster that gives it no executor.
 */
final class JobWatch implements AutoCloseable {
  private static final String WAIT = "spark.tarn.executorWait";
  private static final long POLL_MILLIS = 100;

  private final JavaSparkContext spark;
  private final Duration patience;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "tarn-spark-job");
            thread.setContextClassLoader(JobWatch.class.getClassLoader());
            thread.setDaemon(true);
            return thread;
          });

  JobWatch(JavaSparkContext spark) {
    this.spark = spark;
    this.patience = Duration.ofMillis(spark.getConf().getTimeAsMs(WAIT, "120s"));
  }

  /** Returns once there is an executor, unless Spark starts them only for waiting tasks. */
  void awaitExecutor() {
    if (!spark.getConf().getBoolean("spark.dynamicAllocation.enabled", false)) {
      await(
          "Starting the executors",
          () -> {},
          () -> {
            while (!hasExecutor()) {
              Thread.sleep(POLL_MILLIS);
            }
            return true;
          });
    }
  }

  @CanIgnoreReturnValue
  <T> T await(String job, Runnable check, Callable<T> work) {
    String group = UUID.randomUUID().toString();
    Future<T> running =
        threads.submit(
            () -> {
              spark.setJobGroup(group, job);
              return work.call();
            });
    try {
      return poll(job, check, running);
    } catch (ExecutionException e) {
      throw failure(job, requireNonNull(e.getCause()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new TarnException(ErrorCode.CANCELLED, e, "%s was cancelled", job);
    } finally {
      if (running.cancel(true) && !spark.sc().isStopped()) {
        spark.sc().cancelJobGroupAndFutureJobs(group);
      }
    }
  }

  private <T> T poll(String job, Runnable check, Future<T> running)
      throws ExecutionException, InterruptedException {
    long served = System.nanoTime();
    while (true) {
      try {
        return running.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
      } catch (TimeoutException stillRunning) {
        check.run();
        if (spark.sc().isStopped()) {
          throw failure(job, new IllegalStateException("the application has ended"));
        }
        if (hasExecutor()) {
          served = System.nanoTime();
        } else if (System.nanoTime() - served > patience.toNanos()) {
          throw new TarnException(
              ErrorCode.SPARK_FAILED,
              "The Spark master %s gave no executor for %d s, so nothing was changed: check that"
                  + " it has workers with free cores and spark.executor.memory, or raise %s",
              spark.master(),
              patience.toSeconds(),
              WAIT);
        }
      }
    }
  }

  // The list also has the driver.
  private boolean hasExecutor() {
    return spark.isLocal() || spark.sc().statusTracker().getExecutorInfos().length > 1;
  }

  private TarnException failure(String job, Throwable failure) {
    Throwable reason = failure;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof TarnException) {
        reason = cause;
        break;
      }
    }
    return new TarnException(
        ErrorCode.SPARK_FAILED,
        failure,
        "%s failed on the Spark master %s, and nothing was changed. The executors' logs have more"
            + " on this: %s",
        job,
        spark.master(),
        String.valueOf(reason.getMessage()).lines().findFirst().orElse(reason.toString()));
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
