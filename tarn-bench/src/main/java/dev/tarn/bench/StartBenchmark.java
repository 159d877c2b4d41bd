package dev.tarn.bench;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.duckdb.DuckDBDriver;

/** A cold {@code tarn sql -e} beside a bare JVM that opens DuckDB's jar as it is published. */
final class StartBenchmark {
  private static final int RUNS = 11;

  private StartBenchmark() {}

  /** The yardstick. */
  static final class BareDuckDb {
    private BareDuckDb() {}

    public static void main(String[] arguments) throws SQLException {
      try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
          ResultSet result =
              connection.createStatement().executeQuery("SELECT sum(i) FROM range(1000) t(i)")) {
        result.next();
        System.out.println(result.getLong(1));
      }
    }
  }

  static double run(Path folder) throws IOException {
    String classPath =
        Stream.of(BareDuckDb.class, DuckDBDriver.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation().getPath())
            .collect(joining(":"));
    List<String> bare =
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-cp",
            classPath,
            BareDuckDb.class.getName());
    millis(
        tarn(
            folder,
            "CREATE TABLE t (i INT PRIMARY KEY); INSERT INTO t FROM range(1000); SELECT sum(i) FROM t"));
    List<Double> yardstick = new ArrayList<>();
    List<Double> tarn = new ArrayList<>();
    for (int run = 0; run < RUNS; run++) {
      yardstick.add(millis(bare));
      tarn.add(millis(tarn(folder, "SELECT sum(i) FROM t")));
    }
    Measure.header("Process", "ms");
    Measure.row("A JVM with DuckDB", Measure.median(yardstick));
    Measure.row("tarn sql -e", Measure.median(tarn));
    return Measure.median(tarn) / Measure.median(yardstick);
  }

  private static List<String> tarn(Path folder, String sql) {
    return List.of(Measure.launcher(), "sql", "-w", folder.toString(), "-e", sql);
  }

  private static double millis(List<String> command) throws IOException {
    long start = System.nanoTime();
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (process.onExit().join().exitValue() != 0 || !output.contains("499500")) {
      throw new IllegalStateException(command + " printed " + output);
    }
    return (System.nanoTime() - start) / 1e6;
  }
}
