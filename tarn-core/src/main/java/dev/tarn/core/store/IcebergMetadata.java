package dev.tarn.core.store;

import java.util.Map;

/**
 * A table's metadata file, as a catalog hands it to other engines.
 *
 * @param clientConfig the {@code FileIO} settings that reach the files, without any secret
 */
public record IcebergMetadata(String location, String json, Map<String, String> clientConfig) {}
