package dev.tarn.s3;

import dev.tarn.core.settings.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A REST catalog over a folder that all machines see. */
class RestCatalogTest extends SharedCatalogContract {
  private RestServer server;

  @BeforeEach
  void startServer() throws Exception {
    server =
        RestServer.start(temp.resolve("server"), temp.resolve("lake").toString(), new LocalFiles());
  }

  @AfterEach
  @Override
  void stopMachines() throws Exception {
    try (RestServer running = server) {
      super.stopMachines();
    }
  }

  @Override
  Map<String, String> settings() {
    return Settings.of(server.settings())
        .with(Map.of("storage.location", temp.resolve("lake").toString()))
        .all();
  }

  @Override
  int catalogPort() {
    return server.port();
  }

  @Override
  String commitRequest() {
    return "POST /v1/namespaces/public/tables/t ";
  }

  @Override
  List<String> storedFiles() {
    try (Stream<Path> files = Files.walk(temp.resolve("lake"))) {
      return files.filter(Files::isRegularFile).map(Path::toString).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static final class LocalFiles implements FileIO {
    @Override
    public InputFile newInputFile(String location) {
      return org.apache.iceberg.Files.localInput(location);
    }

    @Override
    public OutputFile newOutputFile(String location) {
      return org.apache.iceberg.Files.localOutput(location);
    }

    @Override
    public void deleteFile(String location) {
      Path.of(location).toFile().delete();
    }
  }
}
