package dev.tarn.servers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** SeaweedFS as S3, with one bucket. */
public final class SeaweedProcess implements AutoCloseable {
  public static final String BUCKET = "s3://lake";

  private static final String OPTIONS =
      "server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false"
          + " -master.volumeSizeLimitMB=128 -volume.max=50 -volume.preStopSeconds=0 -s3"
          + " -s3.config=s3.json -s3.port.iceberg=0";
  private static final String IDENTITIES =
      """
      {"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List", "Tagging"],
        "credentials": [{"accessKey": "test", "secretKey": "testsecret"}]}]}
      """;

  private final ServerProcess server;

  /** Starts it with its data in a folder. */
  public SeaweedProcess(Path folder) {
    this.server = new ServerProcess(folder);
    try {
      Files.writeString(Files.createDirectories(folder).resolve("s3.json"), IDENTITIES);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    List<Integer> ports =
        Stream.concat(Stream.of(server.port()), Stream.generate(ServerProcess::freePort))
            .distinct()
            .limit(8)
            .toList();
    List<String> command = new ArrayList<>(List.of(ServerProcess.installed("seaweedfs/bin/weed")));
    Collections.addAll(command, OPTIONS.split(" ", -1));
    Iterator<Integer> free = ports.iterator();
    for (String part : List.of("s3", "filer", "master", "volume")) {
      command.add("-" + part + ".port=" + free.next());
      command.add("-" + part + ".port.grpc=" + free.next());
    }
    server.start(command, () -> createBucket(ports.get(2)));
  }

  public int port() {
    return server.port();
  }

  /** The keys of tarn.yaml that put a warehouse's tables here. */
  public Map<String, String> settings() {
    return Map.of(
        "storage.location", BUCKET + "/warehouse",
        "s3.endpoint", "http://127.0.0.1:" + port(),
        "s3.path-style-access", "true",
        "s3.region", "us-east-1",
        "s3.access-key-id", "test",
        "s3.secret-access-key", "testsecret");
  }

  /** Kills it. */
  @Override
  public void close() {
    server.close();
  }

  // A bucket is a folder of the filer, which takes unsigned requests.
  private boolean createBucket(int filerPort) throws IOException {
    new Socket(InetAddress.getLoopbackAddress(), port()).close();
    URI bucket = URI.create("http://127.0.0.1:" + filerPort + "/buckets/lake/");
    HttpURLConnection request =
        (HttpURLConnection) bucket.toURL().openConnection(java.net.Proxy.NO_PROXY);
    request.setRequestMethod("POST");
    request.getInputStream().close();
    return true;
  }
}
