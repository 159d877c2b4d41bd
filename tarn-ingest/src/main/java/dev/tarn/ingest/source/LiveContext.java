package dev.tarn.ingest.source;

import dev.tarn.core.store.Store;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.Notices;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;

/**
 * What a live source is given.
 *
 * @param folder where the warehouse lets sources keep files of their own
 */
public record LiveContext(
    Store store,
    Path folder,
    IngestOptions options,
    Notices notices,
    Function<String, Optional<String>> environment) {
  public Optional<String> variable(String name) {
    return environment.apply(name);
  }
}
