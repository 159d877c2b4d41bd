package dev.tarn.cli.output;

import dev.tarn.duckdb.Rows;
import dev.tarn.engine.text.Cells;
import dev.tarn.engine.text.CsvWriter;
import dev.tarn.engine.text.JsonWriter;
import java.io.IOException;
import java.io.Writer;
import java.util.Locale;

/** How results are printed. */
public enum Format {
  TABLE,
  CSV,
  JSON;

  void write(Rows rows, Cells cells, Writer out) throws IOException {
    switch (this) {
      case TABLE -> new GridWriter(rows, cells, out).write();
      case CSV -> new CsvWriter(cells, out).write(rows);
      case JSON -> new JsonWriter(cells, out).write(rows);
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
