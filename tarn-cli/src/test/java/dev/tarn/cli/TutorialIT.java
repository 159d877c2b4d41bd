package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.servers.PostgresProcess;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Types the tutorial's commands, and looks for the lines that it shows in what they print. */
class TutorialIT {
  @Test
  void theTutorialWorksAsWritten(@TempDir Path folder, @TempDir Path database) throws Exception {
    Path checkout = Path.of("..").toRealPath();
    List<MatchResult> blocks =
        Pattern.compile("(?ms)^```(sh|text)\\n(.*?)^```")
            .matcher(Files.readString(checkout.resolve("docs/tutorial.md")))
            .results()
            .toList();
    assertThat(blocks).hasSizeGreaterThan(5);
    try (PostgresProcess postgres = new PostgresProcess(database, "fsync=off")) {
      String printed = "";
      for (MatchResult block : blocks) {
        if (block.group(1).equals("text")) {
          assertThat(printed.lines()).containsSubsequence(block.group(2).lines().toList());
          continue;
        }
        ProcessBuilder shell =
            new ProcessBuilder("bash", "-ec", block.group(2))
                .directory(folder.toFile())
                .redirectErrorStream(true);
        shell
            .environment()
            .put("SOURCE", "postgres://postgres@127.0.0.1:" + postgres.port() + "/postgres");
        shell.environment().put("PATH", checkout + ":" + System.getenv("PATH"));
        shell.environment().remove("TARN_WAREHOUSE");
        Process process = shell.start();
        printed = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(printed).isZero();
      }
    }
  }
}
