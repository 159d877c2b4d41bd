package dev.tarn.live;

import dev.tarn.servers.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What the test servers ask of Tarn: a password, over TLS. */
final class Logins {
  /** Has each character that a URL or a setting could take for its own. */
  static final String PASSWORD = "hunter2@/?:&= %";

  private static final String PASSWORD_IN_URL = "hunter2%40%2F%3F%3A%26%3D%20%25";

  private Logins() {}

  /** A URL for the user app that trusts the certificate named server. */
  static String url(String scheme, int port, String path, Path folder) {
    return scheme
        + "://app:"
        + PASSWORD_IN_URL
        + "@127.0.0.1:"
        + port
        + "/"
        + path
        + "?sslrootcert="
        + folder.resolve("server.pem");
  }

  /** Writes a certificate that signs itself: NAME.pem, NAME.key, and NAME.both with the two. */
  static void certify(Path folder, String name) throws IOException {
    new ServerProcess(folder)
        .prepare(
            words(
                "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN="
                    + name
                    + " -addext subjectAltName=IP:127.0.0.1,DNS:localhost -out "
                    + name
                    + ".pem -keyout "
                    + name
                    + ".key"));
    Files.writeString(
        folder.resolve(name + ".both"),
        Files.readString(folder.resolve(name + ".key"))
            + Files.readString(folder.resolve(name + ".pem")));
  }

  static List<String> words(String command) {
    return List.of(command.split(" ", -1));
  }
}
