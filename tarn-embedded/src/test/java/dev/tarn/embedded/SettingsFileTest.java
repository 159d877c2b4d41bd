package dev.tarn.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.settings.Settings;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsFileTest {
  @TempDir Path folder;

  @Test
  void nestedAndDottedKeysAreTheSameAndValuesStayAsTyped() throws IOException {
    Settings settings =
        read(
            """
            server:
              query-timeout: 90s
              tls.required: yes
            kudu.masters: [a:7051, b:7051]
            s3.secret-access-key: 0123
            catalog.token: x${env:TOKEN}y
            storage.location:
            storage.cache-size: 2 GB
            """);
    assertThat(settings.duration("server.query-timeout", Duration.ZERO)).hasSeconds(90);
    assertThat(settings.flag("server.tls.required", false)).isTrue();
    assertThat(settings.get("kudu.masters")).hasValue("a:7051,b:7051");
    assertThat(settings.get("s3.secret-access-key")).hasValue("0123");
    assertThat(settings.get("catalog.token")).hasValue("x$1\\y");
    assertThat(settings.get("storage.location")).isEmpty();
    assertThat(settings.bytes("storage.cache-size", 0)).isEqualTo(2L << 30);
    assertThat(settings.under("server")).containsOnlyKeys("query-timeout", "tls.required");
  }

  @Test
  void readsWhatWindowsEditorsSave() throws IOException {
    for (Charset charset : List.of(StandardCharsets.UTF_8, StandardCharsets.UTF_16LE)) {
      Files.writeString(folder.resolve("tarn.yaml"), "\uFEFFstorage.cache-size: 1kb\r\n", charset);
      assertThat(SettingsFile.read(folder, Map.of()).bytes("storage.cache-size", 0))
          .isEqualTo(1024);
    }
  }

  @Test
  void faultsNameTheirCauseAndNoSecret() {
    assertThatThrownBy(() -> read("s3.a: 1\ns3.a: 2"))
        .hasMessageContaining("line 2: s3.a is given twice");
    assertThatThrownBy(() -> read("a: ${env:GONE}")).hasMessageContaining("variable GONE");
    assertThatThrownBy(() -> read("kudu:\n  master: a"))
        .hasMessageContaining("line 2: there is no setting kudu.master")
        .hasMessageContaining("masters");
    assertThatThrownBy(() -> read("just text")).hasMessageContaining("'key: value'");
    assertThatThrownBy(() -> read("password: 'hunter2\n"))
        .hasMessageContaining("not valid YAML")
        .hasMessageNotContaining("hunter2");
    assertThatThrownBy(() -> read("s3.wait: 30").duration("s3.wait", Duration.ZERO))
        .hasMessageContaining("wait is '30': give a time");
  }

  @Test
  void theManualListsJustTheKnownKeys() throws IOException {
    assertThat(
            Pattern.compile("`([a-z0-9]+\\.[a-z._*-]+)`(?=[^|\\n]*\\|[^|\\n]*\\|\\n)")
                .matcher(Files.readString(Path.of("../docs/settings.md")))
                .results()
                .map(found -> found.group(1)))
        .containsExactlyInAnyOrderElementsOf(SettingKeys.KEYS);
  }

  private Settings read(String text) throws IOException {
    Files.writeString(folder.resolve("tarn.yaml"), text);
    return SettingsFile.read(folder, Map.of("TOKEN", "$1\\"));
  }
}
