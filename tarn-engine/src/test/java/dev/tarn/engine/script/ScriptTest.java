package dev.tarn.engine.script;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.engine.TestWarehouse;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each script in an empty warehouse. */
class ScriptTest {
  @TempDir Path folder;

  @ParameterizedTest(name = "{0}")
  @MethodSource("dev.tarn.engine.script.Scripts#names")
  void passes(String script) {
    try (TestWarehouse warehouse = new TestWarehouse(folder)) {
      new ScriptRunner(warehouse).run(script);
    }
  }

  @Test
  void everyKindOfStepCanFail() {
    List<String> wrongSteps =
        List.of(
            "statement ok\nSELECT error('late') FROM range(1)",
            "statement error\nSELECT 1",
            "statement error other words\nSELECT missing",
            "notice rounded\nSELECT 1",
            "query\nSELECT 1\n----\n2",
            "query\nSELECT 1\n----\n1\n1",
            "query\nFROM range(2)\n----\n1",
            "query\nSELECT 1.001::DOUBLE\n----\n~1",
            "query ordered\nFROM range(2)\n----\n1\n0",
            "routed some_view\nSELECT 1\n----\n1",
            "unrouted a reason\nSELECT 1\n----\n1",
            "pruned some_table 1\nSELECT 1\n----\n1");
    try (TestWarehouse warehouse = new TestWarehouse(folder)) {
      for (String step : wrongSteps) {
        assertThatThrownBy(
                () -> new ScriptRunner(warehouse).run("wrong", step.lines().toList()), step)
            .hasMessageStartingWith("wrong:1:");
      }
    }
  }
}
