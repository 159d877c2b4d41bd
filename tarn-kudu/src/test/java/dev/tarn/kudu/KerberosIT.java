package dev.tarn.kudu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.engine.TestWarehouse;
import dev.tarn.kudulocal.LocalKudu;
import dev.tarn.servers.ServerProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A cluster that requires Kerberos and TLS, behind a real KDC on loopback. */
class KerberosIT {
  private static final String REALM = "TARN.TEST";
  private static final String CREATE = "CREATE TABLE t (k INT PRIMARY KEY) STORED AS KUDU";

  @TempDir Path folder;

  @Test
  void aKeytabLetsTarnInAndNothingElseDoes() throws IOException {
    TestCluster.assumeKuduRuns();
    try (ServerProcess kdc = new ServerProcess(folder.resolve("kdc"))) {
      Path config = startKdc(kdc);
      System.setProperty("java.security.krb5.conf", config.toString());
      List<String> secured =
          List.of(
              // The servers ask for each other by address, and Java's client by name.
              "--keytab_file="
                  + keytab(
                      kdc,
                      "tarnkudu/127.0.0.1",
                      "tarnkudu/" + InetAddress.getLoopbackAddress().getCanonicalHostName()),
              "--principal=tarnkudu/127.0.0.1",
              "--rpc_authentication=required",
              "--rpc_encryption=required",
              "--rpc_encrypt_loopback_connections");
      String alice = keytab(kdc, "alice").toString();
      try (LocalKudu cluster =
          LocalKudu.start(1, secured, Map.of("KRB5_CONFIG", config.toString()))) {
        Settings anonymous =
            Settings.of(
                Map.of(
                    "kudu.masters", cluster.masters(),
                    "kudu.sasl-protocol-name", "tarnkudu",
                    "kudu.require-authentication", "true",
                    "kudu.encryption", "required"));
        Settings known = anonymous.with(Map.of("kudu.principal", "alice", "kudu.keytab", alice));
        for (Settings refused :
            List.of(
                anonymous,
                known.with(Map.of("kudu.principal", "bob")),
                known.with(Map.of("kudu.sasl-protocol-name", "kudu")))) {
          assertThatThrownBy(() -> run(refused, CREATE))
              .isInstanceOfSatisfying(
                  TarnException.class,
                  e -> assertThat(e.code()).as("%s", e).isEqualTo(ErrorCode.AUTHENTICATION_FAILED));
        }
        assertThat(run(known, CREATE + "; INSERT INTO t VALUES (7); FROM t"))
            .containsExactly(List.of(7));
      }
    }
  }

  private List<List<Object>> run(Settings settings, String script) {
    Path home = folder.resolve("warehouse");
    try (TestWarehouse warehouse =
        new TestWarehouse(home, embedded -> KuduStore.around(embedded, home, settings))) {
      return warehouse.run(script);
    }
  }

  private Path startKdc(ServerProcess kdc) throws IOException {
    String address = "127.0.0.1:" + kdc.port();
    Path config =
        Files.writeString(
            folder.resolve("krb5.conf"),
            """
            [libdefaults]
            default_realm = REALM
            dns_lookup_kdc = false
            dns_lookup_realm = false
            dns_canonicalize_hostname = false
            rdns = false
            ignore_acceptor_hostname = true
            [kdcdefaults]
            kdc_listen = ADDRESS
            kdc_tcp_listen = ADDRESS
            [realms]
            REALM = {
              kdc = ADDRESS
              database_name = FOLDER/principals
              key_stash_file = FOLDER/stash
            }
            """
                .replace("REALM", REALM)
                .replace("ADDRESS", address)
                .replace("FOLDER", folder.toString()));
    kdc.setVariable("KRB5_CONFIG", config.toString());
    kdc.setVariable("KRB5_KDC_PROFILE", config.toString());
    kdc.prepare(List.of(program("kdb5_util"), "create", "-s", "-P", "test", "-r", REALM));
    kdc.start(
        List.of(program("krb5kdc"), "-n"),
        () -> {
          new java.net.Socket(InetAddress.getLoopbackAddress(), kdc.port()).close();
          return true;
        });
    return config;
  }

  private Path keytab(ServerProcess kdc, String... principals) {
    Path file = folder.resolve(principals[0].replace('/', '-') + ".keytab");
    for (String principal : new TreeSet<>(List.of(principals))) {
      kdc.prepare(List.of(program("kadmin.local"), "add_principal", "-randkey", principal));
      kdc.prepare(List.of(program("kadmin.local"), "ktadd", "-k", file.toString(), principal));
    }
    return file;
  }

  private static String program(String name) {
    return ServerProcess.installed("krb5/sbin/" + name);
  }
}
