package dev.tarn.embedded;

import java.util.List;

/**
 * The keys of {@code tarn.yaml}. A mistyped one would otherwise leave its default in force unseen.
 */
final class SettingKeys {
  /** One that ends in a star stands for all that another system is given unchanged. */
  static final List<String> KEYS =
      List.of(
          """
          catalog.* s3.* spark.*
          storage.location storage.cache-size storage.acknowledge storage.lost-log
          kudu.masters kudu.master_addresses kudu.table-prefix kudu.replicas kudu.operation-timeout
          kudu.admin-operation-timeout kudu.encryption kudu.require-authentication
          kudu.sasl-protocol-name kudu.principal kudu.keytab kudu.trusted-certificates kudu.jwt
          server.shutdown-grace server.query-timeout server.query-memory server.query-spill
          server.tls.certificate server.tls.key server.tls.required
          server.postgres.max-connections server.postgres.max-message-size server.postgres.idle-timeout
          server.http.hosts server.http.max-requests server.http.max-posts server.http.max-sql-size
          server.http.max-post-size
          """
              .strip()
              .split("\\s+"));

  private SettingKeys() {}

  static boolean isKnown(String key) {
    return KEYS.contains(key) || KEYS.contains(section(key) + "*");
  }

  /** The rest of a sentence about an unknown key. */
  static String hint(String key) {
    List<String> near = KEYS.stream().filter(known -> section(known).equals(section(key))).toList();
    List<String> sections = KEYS.stream().map(known -> section(known) + "*").distinct().toList();
    return ". There are: " + String.join(", ", near.isEmpty() ? sections : near);
  }

  private static String section(String key) {
    return key.substring(0, key.indexOf('.') + 1);
  }
}
