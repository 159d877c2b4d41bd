package dev.tarn.kudu.catalog;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class EntryJsonTest {
  @Test
  void aNewerFormatIsRefusedByItsNumber() {
    assertThatThrownBy(() -> EntryJson.read("t", "{\"format\":2,\"unknown\":1}"))
        .hasMessageContaining("table t is recorded in format 2");
  }
}
