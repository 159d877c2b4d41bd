package dev.tarn.lake.io;

import java.util.Map;
import org.apache.iceberg.io.DelegateFileIO;

/** What the optional S3 module gives. */
public interface ObjectStoreProvider {
  /**
   * Opens the store that the settings below {@code s3} describe, with their keys relative to it.
   */
  DelegateFileIO open(Map<String, String> settings);
}
