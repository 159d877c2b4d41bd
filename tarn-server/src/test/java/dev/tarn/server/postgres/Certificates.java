package dev.tarn.server.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** Makes a self-signed certificate for 127.0.0.1 with the JDK's own tool. */
final class Certificates {
  static final Map<String, String> SETTINGS =
      Map.of("server.tls.certificate", "cert.pem", "server.tls.key", "key.pem");

  private Certificates() {}

  /** Writes {@code cert.pem} and {@code key.pem}. */
  static void write(Path folder) throws Exception {
    Path file = folder.resolve("keys.p12");
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "keytool").toString()));
    command.addAll(
        List.of(
            "-genkeypair -alias a -keyalg EC -dname CN=127.0.0.1 -ext san=ip:127.0.0.1"
                .split(" ")));
    command.addAll(List.of("-storepass", "secret", "-keystore", file.toString()));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    KeyStore store = KeyStore.getInstance(file.toFile(), "secret".toCharArray());
    pem(folder.resolve("cert.pem"), "CERTIFICATE", store.getCertificate("a").getEncoded());
    pem(
        folder.resolve("key.pem"),
        "PRIVATE KEY",
        store.getKey("a", "secret".toCharArray()).getEncoded());
  }

  static void pem(Path file, String label, byte[] bytes) throws IOException {
    String body = Base64.getMimeEncoder().encodeToString(bytes);
    Files.writeString(
        file, "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n");
  }
}
