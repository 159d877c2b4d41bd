package dev.tarn.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SparkProviderTest {
  @TempDir Path folder;

  @Test
  void anUnreachableMasterIsAnErrorAndNothingRuns() throws IOException {
    // A port that is ours, and on which nothing listens.
    try (Socket reserved = new Socket()) {
      reserved.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      String master = "spark://127.0.0.1:" + reserved.getLocalPort();

      Command command =
          Command.here(folder, "sql", "--spark", master, "-e", "CREATE TABLE t (a INT)");

      assertThat(command.status()).isEqualTo(1);
      assertThat(command.output())
          .contains("[SPARK_FAILED]: Cannot reach the Spark master " + master);
    }
    try (TarnSql tarn = new TarnSql(folder)) {
      assertThat(tarn.run("SHOW TABLES")).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"localhost:7077", "spark://host", "spark://h:70777", "local[0]", "spark://a:1,"})
  void aMisspeltMasterIsRefusedWithTheRightSpellings(String master) {
    assertThatThrownBy(() -> Master.parse(master))
        .hasMessageContainingAll(master, "spark://HOST:PORT");
  }

  @Test
  void aHomeWithoutSparkIsNamed() {
    assertThatThrownBy(() -> SparkHome.find(Map.of("SPARK_HOME", folder.toString()), notice -> {}))
        .hasMessageContainingAll(folder.toString(), "spark-core");
  }

  @Test
  void aHomesDefaultsAreReadAsSparkSubmitReadsThem() throws IOException {
    Files.writeString(
        folder.resolve("spark-defaults.conf"),
        "# spark.a 1\nspark.executor.memory   8g \nspark.b=2\nother 3\n");

    assertThat(new SparkHome(folder, folder).defaults())
        .isEqualTo(Map.of("spark.executor.memory", "8g", "spark.b", "2"));
  }
}
