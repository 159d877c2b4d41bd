package dev.tarn.server.jobs;

import dev.tarn.core.store.Store;
import dev.tarn.ingest.Surroundings;
import dev.tarn.ingest.option.OptionValues;
import dev.tarn.server.threads.ServerThreads;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.Function;

/** A server's pipelines, each on a thread of its own. */
public final class Pipelines {
  private final List<PipelineJob> jobs = new ArrayList<>();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(ServerThreads.named("tarn-pipeline"));
  private final ScheduledExecutorService sampler;

  /** Starts them. */
  public Pipelines(
      List<PipelineSpec> specs,
      Store store,
      Path warehouse,
      Function<String, Optional<String>> environment,
      Consumer<String> notices) {
    for (PipelineSpec spec : specs) {
      Surroundings surroundings = new Surroundings(warehouse, spec.stream(), environment);
      jobs.add(new PipelineJob(spec, store, surroundings, notices));
    }
    jobs.forEach(threads::execute);
    this.sampler =
        new Health("Measuring the pipelines")
            .repeat(Duration.ofSeconds(1), "tarn-sampler", () -> jobs.forEach(PipelineJob::sample));
  }

  public List<PipelineStatus> statuses() {
    return jobs.stream().map(PipelineJob::status).toList();
  }

  /** The options of the pipeline of this name. */
  public Optional<OptionValues> options(String name) {
    return jobs.stream()
        .map(PipelineJob::spec)
        .filter(spec -> spec.name().equals(name))
        .findAny()
        .map(spec -> spec.pipeline().options());
  }

  /** The name of the pipeline that an error record with this source came through. */
  public Optional<String> readerOf(String errorSource) {
    return jobs.stream()
        .map(PipelineJob::spec)
        .filter(spec -> spec.reads(errorSource))
        .findFirst()
        .map(PipelineSpec::name);
  }

  /** Has each commit what it has read, and waits for that. */
  void stop(Duration patience) {
    sampler.shutdown();
    jobs.forEach(PipelineJob::stop);
    ServerThreads.finish(threads, patience);
  }
}
