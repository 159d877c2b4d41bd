package dev.tarn.live.kafka;

import dev.tarn.live.url.SourceUrl;
import dev.tarn.live.url.Tls;
import java.util.HashMap;
import java.util.Map;

/** The client settings for a URL's user, password and TLS. */
final class Security {
  private Security() {}

  static Map<String, String> settings(SourceUrl url) {
    Tls tls = Tls.of(url);
    boolean login = !url.user().isEmpty();
    // A password goes unencrypted only if the URL says so.
    boolean encrypted = tls.isOn() || (login && tls.mode() != Tls.Mode.DISABLE);
    Map<String, String> settings = new HashMap<>();
    settings.put("security.protocol", (login ? "SASL_" : "") + (encrypted ? "SSL" : "PLAINTEXT"));
    if (tls.mode() == Tls.Mode.VERIFY_CA) {
      settings.put("ssl.endpoint.identification.algorithm", "");
    }
    tls.authority()
        .ifPresent(
            file ->
                settings.putAll(
                    Map.of(
                        "ssl.truststore.type", "PEM", "ssl.truststore.location", file.toString())));
    if (login) {
      String mechanism = url.settings().getOrDefault("sasl.mechanism", "PLAIN");
      settings.put("sasl.mechanism", mechanism);
      settings.put(
          "sasl.jaas.config",
          "org.apache.kafka.common.security."
              + (mechanism.startsWith("SCRAM")
                  ? "scram.ScramLoginModule"
                  : "plain.PlainLoginModule")
              + " required username="
              + quoted(url.user())
              + " password="
              + quoted(url.password())
              + ";");
    }
    settings.putAll(Tls.otherSettings(url));
    return settings;
  }

  private static String quoted(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
