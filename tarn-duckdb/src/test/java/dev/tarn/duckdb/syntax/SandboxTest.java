package dev.tarn.duckdb.syntax;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.duckdb.Rows;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SandboxTest {
  @TempDir Path folder;

  /** A new DuckDB brings new functions, and each must be judged before clients can call it. */
  @Test
  void theListsWereMadeForThisVersionsFunctions() {
    try (DuckDb duck = DuckDb.open(folder);
        DuckConnection connection = duck.connect()) {
      assertThat(
              connection.value(
                  "SELECT md5(string_agg(DISTINCT function_name, ' ' ORDER BY function_name))"
                      + " FROM duckdb_functions()"))
          .isEqualTo("2f03417b5345bb1449957655e8a63f4b");
    }
  }

  @Test
  void noAllowedMacroStandsForWhatIsRefused() {
    try (DuckDb duck = DuckDb.open(folder);
        DuckConnection connection = duck.connect();
        Rows macros =
            connection.query(
                "SELECT function_name, macro_definition FROM duckdb_functions()"
                    + " WHERE function_type = 'macro'")) {
      String refused =
          "\\b(duckdb_\\w+|pragma_\\w+|read_\\w+|"
              + String.join("|", Sandbox.REFUSED_FUNCTIONS)
              + ")\\(";
      int checked = 0;
      while (macros.next()) {
        if (!Sandbox.REFUSED_FUNCTIONS.contains((String) macros.value(0))) {
          assertThat((String) macros.value(1)).doesNotContainPattern(refused);
          checked++;
        }
      }
      assertThat(checked).isGreaterThan(100);
    }
  }
}
