package dev.tarn.live.url;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.ingest.source.LiveSources;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class SourceUrlTest {
  @Test
  void anAtSignInASettingDoesNotNameAnotherHost() {
    String text = "postgres://db.internal:5432/shop?password=hunter2@elsewhere";

    assertThat(SourceUrl.parse(text)).hasToString("postgres://db.internal:5432/shop");
    assertThat(LiveSources.displayName(text)).isEqualTo("postgres://db.internal:5432/shop");
    assertThat(LiveSources.displayName("mysql://me:a/b?c@db/shop?x=1"))
        .isEqualTo("mysql://db/shop");
  }

  @Test
  void aPasswordMayHoldWhatUrlsReserveAndIsNeverShown() {
    SourceUrl url =
        SourceUrl.parse(
            "PostgreSQL://me:p@ss/w+rd%25@[::1]:6432/my%20db?sslmode=require&sslpassword=keypass");

    assertThat(List.of(url.user(), url.password(), url.host(), url.port(1), url.path()))
        .containsExactly("me", "p@ss/w+rd%", "[::1]", 6432, "my db");
    assertThat(url).hasToString("postgres://[::1]:6432/my db");
    assertThat(url.describe(new IOException("refused " + url.password() + " and keypass.")))
        .isEqualTo("refused *** and ***");
    assertThatThrownBy(() -> SourceUrl.parse("mysql://me:100%@db/x"))
        .hasMessageContaining("%25")
        .hasMessageNotContaining("100");
  }
}
