package dev.tarn.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.cli.Invocation;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoCommandTest {
  @TempDir Path folder;

  @Test
  void runsWithoutTouchingTheUsersWarehouse() {
    Invocation demo = Invocation.of(folder, "demo", "--rows", "2000");
    assertThat(demo.err()).isEmpty();
    assertThat(demo.status()).isZero();
    assertThat(demo.out())
        .contains("committed 2,000 changes", "From the stale view", "Refreshed incrementally");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void keepsItsTablesBesideThoseThatAreThere() {
    Invocation.of(
        folder, "sql", "-e", "CREATE SCHEMA demo; CREATE TABLE demo.orders AS SELECT 7 AS n");
    assertThat(Invocation.of(folder, "demo", "--rows", "2000", "-w", folder.toString()).out())
        .contains("stay in schema demo2");
    String counts = "SELECT n, (SELECT count(*) FROM demo2.orders) AS kept FROM demo.orders";
    assertThat(Invocation.of(folder, "sql", "--format=csv", "-e", counts).out())
        .isEqualTo("n,kept\n7,2000\n");
  }
}
