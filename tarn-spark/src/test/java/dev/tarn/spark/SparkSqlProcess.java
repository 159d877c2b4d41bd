package dev.tarn.spark;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Spark SQL with Iceberg's runtime, set up for a warehouse as docs/spark.md says. */
final class SparkSqlProcess implements AutoCloseable {
  private final Process process;
  private final BufferedReader answers;
  private final BufferedWriter statements;
  private final Path log;

  SparkSqlProcess(Path warehouse, Path folder) throws IOException {
    this.log = folder.resolve("spark-sql.log");
    this.process =
        TestSpark.spark(
                List.of(
                    "-Dspark.master=local[2]",
                    "-Dspark.ui.enabled=false",
                    "-Dspark.local.dir=" + folder,
                    "-Dspark.sql.shuffle.partitions=2",
                    "-Dspark.sql.codegen.wholeStage=false",
                    "-Dspark.sql.datetime.java8API.enabled=true",
                    "-Dspark.sql.extensions=org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
                    "-Dspark.sql.catalog.tarn=org.apache.iceberg.spark.SparkCatalog",
                    "-Dspark.sql.catalog.tarn.type=jdbc",
                    "-Dspark.sql.catalog.tarn.uri=jdbc:sqlite:" + warehouse.resolve("catalog.db"),
                    "-Dspark.sql.catalog.tarn.warehouse=" + warehouse,
                    "-Dspark.sql.catalog.tarn.cache-enabled=false",
                    TestSpark.resource("SparkSql.java").toString()))
            .directory(folder.toFile())
            .redirectError(log.toFile())
            .start();
    this.answers = process.inputReader(StandardCharsets.UTF_8);
    this.statements = process.outputWriter(StandardCharsets.UTF_8);
  }

  /** The rows, sorted, with a bar between their cells. */
  @CanIgnoreReturnValue
  List<String> run(String sql) {
    try {
      statements.write(sql.replace('\n', ' ') + "\n");
      statements.flush();
      List<String> rows = new ArrayList<>();
      String line = answers.readLine();
      for (; line != null && line.startsWith("row "); line = answers.readLine()) {
        rows.add(line.substring("row ".length()));
      }
      if (!"done".equals(line)) {
        throw new AssertionError(sql + "\n" + (line == null ? Files.readString(log) : line));
      }
      return rows.stream().sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    TestSpark.kill(process);
  }
}
