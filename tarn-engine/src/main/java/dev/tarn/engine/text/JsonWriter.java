package dev.tarn.engine.text;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.Rows;
import java.io.IOException;
import java.io.Writer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** One line: an array with an object for each row. */
public final class JsonWriter {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
          .disable(StreamWriteFeature.AUTO_CLOSE_CONTENT)
          .disable(StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
          .build();

  private final JsonValues values;
  private final Writer out;

  public JsonWriter(Cells cells, Writer out) {
    this.values = new JsonValues(cells);
    this.out = out;
  }

  public void write(Rows rows) throws IOException {
    List<String> keys = distinctKeys(rows.columns());
    try (JsonGenerator json = FACTORY.createGenerator(out)) {
      json.writeStartArray();
      while (rows.next()) {
        json.writeStartObject();
        for (int column = 0; column < keys.size(); column++) {
          json.writeFieldName(keys.get(column));
          values.write(json, rows.value(column));
        }
        json.writeEndObject();
      }
      json.writeEndArray();
    }
    out.write('\n');
  }

  /** Most readers keep only one of two equal keys, so a repeated name gets a number. */
  private static List<String> distinctKeys(List<ResultColumn> columns) {
    Set<String> names = columns.stream().map(ResultColumn::name).collect(toSet());
    Set<String> keys = new LinkedHashSet<>();
    for (ResultColumn column : columns) {
      String key = column.name();
      for (int n = 1; keys.contains(key) || (n > 1 && names.contains(key)); n++) {
        key = column.name() + "_" + n;
      }
      keys.add(key);
    }
    return List.copyOf(keys);
  }
}
