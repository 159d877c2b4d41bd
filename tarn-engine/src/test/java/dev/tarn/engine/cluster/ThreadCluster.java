package dev.tarn.engine.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.task.Cluster;
import dev.tarn.core.task.Payloads;
import dev.tarn.core.task.Task;
import dev.tarn.core.task.TaskRunner;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * A cluster without Spark. Tasks and results pass through their bytes, and every task runs twice,
 * as a speculative one would, with just the second attempt counting.
 */
public final class ThreadCluster implements Cluster {
  private final TaskRunner runner;
  private final int slots;
  private final List<String> jobs = new CopyOnWriteArrayList<>();
  private volatile Consumer<String> beforeJob = job -> {};
  private volatile UnaryOperator<List<byte[]>> onTheWay = UnaryOperator.identity();

  public ThreadCluster(Path scratch, int slots) {
    try {
      this.runner = new TaskRunner(Files.createDirectories(scratch), 1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    this.slots = slots;
  }

  /** The names of the jobs so far. */
  public List<String> jobs() {
    return jobs;
  }

  public void beforeJob(Consumer<String> action) {
    beforeJob = action;
  }

  /** Changes the blocks that each share receives. */
  public void onTheWay(UnaryOperator<List<byte[]>> fault) {
    onTheWay = fault;
  }

  @Override
  public int slots() {
    return slots;
  }

  @Override
  public <R> List<R> run(String job, List<? extends Task<R>> tasks, Runnable check) {
    return run(job, tasks, index -> List.of(), new ConcurrentHashMap<>());
  }

  @Override
  public <R> Shuffle<R> shuffle(
      String job, List<? extends Task<R>> senders, int shares, Runnable check) {
    Map<List<Integer>, List<byte[]>> sent = new ConcurrentHashMap<>();
    List<R> results = run(job, senders, index -> List.of(), sent);
    assertThat(sent.keySet()).allMatch(route -> route.get(1) < shares);
    return new Shuffle<>() {
      @Override
      public List<R> results() {
        return results;
      }

      @Override
      public <T> List<T> receive(String name, Task<T> receiver) {
        IntFunction<List<byte[]>> blocks =
            share ->
                onTheWay.apply(
                    IntStream.range(0, senders.size())
                        .mapToObj(sender -> sent.getOrDefault(List.of(sender, share), List.of()))
                        .flatMap(List::stream)
                        .toList());
        return run(name, Collections.nCopies(shares, receiver), blocks, new ConcurrentHashMap<>());
      }

      @Override
      public void close() {
        sent.clear();
      }
    };
  }

  private <R> List<R> run(
      String job,
      List<? extends Task<R>> tasks,
      IntFunction<List<byte[]>> received,
      Map<List<Integer>, List<byte[]>> sent) {
    if (!tasks.isEmpty()) {
      jobs.add(job);
      beforeJob.accept(job);
    }
    IntFunction<byte[]> twice =
        index -> {
          byte[] task = Payloads.write(tasks.get(index));
          runner.run(task, index, received.apply(index).iterator(), (share, block) -> {});
          return runner.run(
              task,
              index,
              received.apply(index).iterator(),
              (share, block) ->
                  sent.computeIfAbsent(List.of(index, share), unused -> new ArrayList<>())
                      .add(block));
        };
    return TaskRunner.results(IntStream.range(0, tasks.size()).parallel().mapToObj(twice).toList());
  }

  @Override
  public void close() {
    runner.close();
  }
}
