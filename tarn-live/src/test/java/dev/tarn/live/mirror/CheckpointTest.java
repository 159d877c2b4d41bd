package dev.tarn.live.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.live.url.SourceUrl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckpointTest {
  private static final SourceUrl URL = SourceUrl.parse("postgres://localhost/shop");

  @TempDir Path folder;

  @Test
  @EnabledOnOs(OS.LINUX)
  void aRefusedRunLeavesTheFirstOneItsLock() throws IOException {
    try (Checkpoint first = new Checkpoint(folder, URL)) {
      assertThatThrownBy(() -> new Checkpoint(folder, URL)).hasMessageContaining("Another run");
      String inode = ":" + Files.getAttribute(folder.resolve("lock"), "unix:ino") + " ";
      assertThat(Files.readString(Path.of("/proc/locks"))).contains(inode);
    }
    new Checkpoint(folder, URL).close();
  }

  @ParameterizedTest
  @CsvSource({
    "'', is damaged",
    "{, is damaged",
    "{\"version\":1}, is damaged",
    "{\"version\":2}, is in format 2"
  })
  void aFileThatCannotBeReadIsNamedAndMayBeRestored(String text, String message)
      throws IOException {
    Path file = folder.resolve("checkpoint.json");
    String name;
    try (Checkpoint saved = new Checkpoint(folder, URL)) {
      saved.save();
      name = saved.name();
    }
    String backup = Files.readString(file);

    Files.writeString(file, text);
    assertThatThrownBy(() -> new Checkpoint(folder, URL))
        .hasMessageContaining(file + " " + message);

    Files.writeString(file, backup);
    try (Checkpoint restored = new Checkpoint(folder, URL)) {
      assertThat(restored.name()).isEqualTo(name);
    }
  }
}
