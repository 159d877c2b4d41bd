package dev.tarn.lake.commit;

import dev.tarn.lake.io.TableFolder;
import java.util.Map;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** Lets Iceberg's operations commit to memory, so that several reach the catalog as one. */
final class StagedOperations implements TableOperations {
  private final TableFolder folder;
  private TableMetadata metadata;

  StagedOperations(TableFolder folder, TableMetadata metadata) {
    this.folder = folder;
    this.metadata = metadata;
  }

  @Override
  public TableMetadata current() {
    return metadata;
  }

  @Override
  public TableMetadata refresh() {
    return metadata;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata next) {
    this.metadata = next;
  }

  @Override
  public FileIO io() {
    return folder;
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return folder.metadata() + "/" + fileName;
  }

  @Override
  public LocationProvider locationProvider() {
    return LocationProviders.locationsFor(folder.location(), Map.of());
  }
}
