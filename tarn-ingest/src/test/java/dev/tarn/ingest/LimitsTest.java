package dev.tarn.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.error.TarnException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Input at and beyond each limit, in a process with a small heap. */
class LimitsTest {
  private static final String HEAP = "-Xmx512m";

  @TempDir Path folder;

  @Test
  void eachLimitIsAMessageAndNotAnExhaustedHeap() throws Exception {
    int mebibyte = 1 << 20;
    Map<String, String> inputs = new TreeMap<>();
    inputs.put("a.jsonl", "{\"id\":1,\"v\":\"" + "x".repeat(65 * mebibyte) + "\"}\n");
    inputs.put("b.csv", "id,v\n1,\"" + "x\n".repeat(33 * mebibyte));
    inputs.put("c.jsonl", "{\"id\":1,\"v\":[" + "0,".repeat(8 * mebibyte) + "0]}\n");
    inputs.put("d.jsonl", "{\"id\":1,\"v\":" + "[".repeat(mebibyte) + "\n");
    inputs.put("e.csv", "id,v\n1,a\n" + ",".repeat(mebibyte) + "x\n");
    inputs.put("f.jsonl", "{\"id\":1,\"v\":\"" + "x".repeat(16 * mebibyte) + "\"}\n");
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getProperty("java.home") + "/bin/java",
                HEAP,
                "-XX:TieredStopAtLevel=1",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                Loader.class.getName()));
    for (Map.Entry<String, String> input : inputs.entrySet()) {
      command.add(
          Files.write(folder.resolve(input.getKey() + ".gz"), PositionsTest.gzip(input.getValue()))
              .toString());
    }
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(folder.resolve("log").toFile());
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));

    String said =
        new String(builder.start().getInputStream().readAllBytes(), StandardCharsets.UTF_8);

    assertThat(said.lines())
        .as(Files.readString(folder.resolve("log")))
        .satisfiesExactly(
            line -> assertThat(line).contains("limit of 64 MiB"),
            line -> assertThat(line).contains("limit of 64 MiB"),
            line -> assertThat(line).contains("limit of 2,097,152 values"),
            line -> assertThat(line).contains("limit of 128 levels"),
            line -> assertThat(line).contains("limit of 10000 cells"),
            line -> assertThat(line).isEqualTo("1 applied"));
  }

  /** Loads each file, and prints a line on how it went. */
  static final class Loader {
    private Loader() {}

    public static void main(String[] files) {
      try (Warehouse warehouse = new Warehouse(Path.of(files[0]).getParent())) {
        warehouse.create("t", "id INT KEY; v STRING");
        for (String file : files) {
          try {
            Summary summary = warehouse.ingest("--table t", Path.of(file));
            System.out.println(
                summary.errors() > 0
                    ? summary.firstErrors().get(0).message()
                    : summary.changes() + " applied");
          } catch (TarnException e) {
            System.out.println(e.getMessage());
          }
        }
      }
    }
  }
}
