package dev.tarn.server.jobs;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.ingest.Usage;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.option.Option;
import dev.tarn.ingest.pipeline.Pipeline;
import dev.tarn.ingest.source.LiveSources;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * A pipeline for a server to keep running.
 *
 * @param stream what the source {@code -} reads
 */
public record PipelineSpec(String name, Pipeline pipeline, InputStream stream) {

  /** Reads and checks pipeline files. Each is named after its file. */
  public static List<PipelineSpec> read(
      List<Path> files, Path warehouse, Function<String, Optional<String>> environment) {
    Set<String> names = new HashSet<>();
    List<PipelineSpec> specs = new ArrayList<>();
    for (Path file : files.stream().map(Path::normalize).distinct().toList()) {
      Pipeline pipeline = Pipeline.read(file, environment);
      check(file, pipeline, warehouse);
      String stem = String.valueOf(file.getFileName()).replaceFirst("(?<=.)\\.[^.]*$", "");
      String name = stem;
      for (int n = 2; !names.add(name); n++) {
        name = stem + "-" + n;
      }
      specs.add(new PipelineSpec(name, pipeline, InputStream.nullInputStream()));
    }
    return specs;
  }

  /** The sources without their users, passwords and parameters. */
  List<String> publicSources() {
    return pipeline.sources().stream().map(LiveSources::displayName).toList();
  }

  /** Whether an error record with this source came through the pipeline. */
  boolean reads(String errorSource) {
    for (String source : pipeline.sources()) {
      boolean match =
          LiveSources.scheme(source).isPresent()
              ? errorSource.matches(Pattern.quote(LiveSources.displayName(source)) + "(?s)(\\W.*)?")
              : source.equals("-")
                  ? errorSource.equals("standard input")
                  : (errorSource + "/")
                      .startsWith(Path.of(source).toAbsolutePath().normalize() + "/");
      if (match) {
        return true;
      }
    }
    return false;
  }

  private static void check(Path file, Pipeline pipeline, Path warehouse) {
    if (pipeline.sources().isEmpty() || pipeline.sources().contains("-")) {
      throw unfit(file, "give it a source that is a file, a folder or a URL");
    }
    IngestOptions options;
    try {
      Usage.check(pipeline.sources(), pipeline.options(), warehouse);
      options = IngestOptions.from(pipeline.options());
    } catch (TarnException e) {
      throw new TarnException(e.code(), e, "Cannot use the pipeline %s: %s", file, e.getMessage());
    }
    if (options.dropSlot() || options.replayErrors()) {
      Option oneOff = options.dropSlot() ? Option.DROP_SLOT : Option.REPLAY_ERRORS;
      throw unfit(file, oneOff.key() + " is done once, so run it with tarn ingest");
    }
  }

  private static TarnException unfit(Path file, String remedy) {
    return new TarnException(
        ErrorCode.INVALID_OPTION, "A server cannot keep the pipeline %s running: %s", file, remedy);
  }
}
