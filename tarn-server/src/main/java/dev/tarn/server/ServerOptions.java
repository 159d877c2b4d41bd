package dev.tarn.server;

import dev.tarn.core.settings.Settings;
import dev.tarn.server.jobs.PipelineSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * What a server is started with.
 *
 * @param pgPort 0 for any free port, as also {@code httpPort}
 * @param environment gives {@code TARN_PASSWORD}, and the variables that sources read
 */
public record ServerOptions(
    Path warehouse,
    Settings settings,
    String host,
    int pgPort,
    int httpPort,
    List<PipelineSpec> pipelines,
    Function<String, Optional<String>> environment) {}
