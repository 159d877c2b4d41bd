package dev.tarn.spark.job;

import dev.tarn.core.task.Payloads;
import dev.tarn.core.task.Task;
import dev.tarn.core.task.TaskRunner;
import dev.tarn.spark.Application;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * Runs tasks as Spark jobs. Spark sees only bytes, and does what it is good at: it schedules,
 * shuffles, retries and speculates.
 */
public final class SparkCluster implements Application {
  private static final String EXECUTOR_OPTIONS = "spark.executor.extraJavaOptions";

  private final JavaSparkContext spark;
  private final Installation installation;
  private final JobWatch watch;

  /** The properties give way to those of spark-submit. */
  public SparkCluster(String master, Map<String, String> properties) {
    SparkConf conf = new SparkConf();
    properties.forEach(conf::setIfMissing);
    conf.setMaster(master);
    // DuckDB's driver passes timestamps through the default zone.
    conf.set(EXECUTOR_OPTIONS, conf.get(EXECUTOR_OPTIONS, "") + " -Duser.timezone=UTC");
    this.spark = new JavaSparkContext(conf);
    this.installation = new Installation(spark);
    this.watch = new JobWatch(spark);
  }

  @Override
  public int slots() {
    watch.awaitExecutor();
    return spark.defaultParallelism();
  }

  @Override
  public <R> List<R> run(String job, List<? extends Task<R>> tasks, Runnable check) {
    if (tasks.isEmpty()) {
      return List.of();
    }
    return TaskRunner.results(
        watch.await(
            job,
            check,
            () ->
                onePerPartition(tasks)
                    .mapPartitionsWithIndex(new TaskCalls.Run(installation.host()), false)
                    .collect()));
  }

  @Override
  public <R> Shuffle<R> shuffle(
      String job, List<? extends Task<R>> senders, int shares, Runnable check) {
    BlockOrder order = new BlockOrder(senders.size(), shares);
    JavaPairRDD<Long, byte[]> blocks =
        watch.await(
            job,
            check,
            () ->
                JavaPairRDD.fromJavaRDD(
                        onePerPartition(senders)
                            .mapPartitionsWithIndex(
                                new TaskCalls.Send(installation.host(), order), false))
                    .repartitionAndSortWithinPartitions(order));
    int[] last = {order.resultShare()};
    List<R> results =
        TaskRunner.results(
            watch.await(job, check, () -> blocks.values().collectPartitions(last)[0]));
    return new SparkShuffle<>(blocks, shares, results, check);
  }

  @Override
  public boolean hasEnded() {
    return spark.sc().isStopped();
  }

  @Override
  public void close() {
    try (installation;
        watch) {
      spark.close();
    }
  }

  private JavaRDD<byte[]> onePerPartition(List<? extends Task<?>> tasks) {
    return spark.parallelize(
        tasks.stream().map(Payloads::write).toList(), Math.max(1, tasks.size()));
  }

  private final class SparkShuffle<R> implements Shuffle<R> {
    private final JavaPairRDD<Long, byte[]> blocks;
    private final int shares;
    private final List<R> results;
    private final Runnable check;

    SparkShuffle(JavaPairRDD<Long, byte[]> blocks, int shares, List<R> results, Runnable check) {
      this.check = check;
      this.blocks = blocks;
      this.shares = shares;
      this.results = results;
    }

    @Override
    public List<R> results() {
      return results;
    }

    @Override
    public <T> List<T> receive(String job, Task<T> receiver) {
      byte[] task = Payloads.write(receiver);
      List<byte[]>[] outcomes =
          watch.await(
              job,
              check,
              () ->
                  blocks
                      .values()
                      .mapPartitionsWithIndex(
                          new TaskCalls.Receive(installation.host(), task), false)
                      .collectPartitions(IntStream.range(0, shares).toArray()));
      return TaskRunner.results(Stream.of(outcomes).map(outcome -> outcome.get(0)).toList());
    }

    // Otherwise the blocks would stay on the executors until the driver collects garbage.
    @Override
    public void close() {
      if (!hasEnded()) {
        blocks.rdd().cleanShuffleDependencies(false);
      }
    }
  }
}
