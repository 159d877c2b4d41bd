package dev.tarn.ingest;

import java.io.InputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;

/**
 * What a run takes from the process that it is in.
 *
 * @param warehouse the warehouse's folder, in which live sources keep files of their own
 */
public record Surroundings(
    Path warehouse, InputStream standardInput, Function<String, Optional<String>> environment) {}
