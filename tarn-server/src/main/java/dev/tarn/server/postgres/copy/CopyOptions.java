package dev.tarn.server.postgres.copy;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.server.postgres.protocol.Replies;
import dev.tarn.server.postgres.sql.Words;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** How the rows of a {@code COPY} are written. The defaults are PostgreSQL's. */
public final class CopyOptions {
  enum Format {
    TEXT,
    CSV,
    BINARY
  }

  static final byte[] BINARY_SIGNATURE = {'P', 'G', 'C', 'O', 'P', 'Y', '\n', -1, '\r', '\n', 0};

  private static final Set<String> PLAIN =
      Set.of("format", "delimiter", "null", "header", "quote", "escape", "encoding", "freeze");
  private static final Set<String> BY_COLUMN =
      Set.of("force_quote", "force_not_null", "force_null");

  private final Map<String, String> values = new HashMap<>();
  private final Map<String, List<String>> columnLists = new HashMap<>();

  private CopyOptions() {}

  static CopyOptions read(Words words) {
    CopyOptions options = new CopyOptions();
    words.take("with");
    if (words.take("(")) {
      do {
        options.readOption(words);
      } while (words.take(","));
      words.expect(")");
    }
    while (!words.atEnd()) {
      options.readOldOption(words);
    }
    options.check();
    return options;
  }

  private void readOption(Words words) {
    String name = words.name();
    if (BY_COLUMN.contains(name)) {
      columnLists.put(name, words.take("*") ? List.of("*") : words.names());
    } else {
      put(name, words.at(",") || words.at(")") ? "true" : words.value());
    }
  }

  private void readOldOption(Words words) {
    String name = words.name();
    switch (name) {
      case "csv", "binary" -> put("format", name);
      case "header", "freeze" -> put(name, "true");
      case "force" -> {
        String option = words.take("not", "null") ? "force_not_null" : "force_" + words.name();
        List<String> columns = new ArrayList<>();
        do {
          columns.add(words.take("*") ? "*" : words.name());
        } while (words.take(","));
        columnLists.put(option, columns);
      }
      default -> {
        requireKnown(name);
        words.take("as");
        put(name, words.value());
      }
    }
  }

  private void put(String name, String value) {
    requireKnown(name);
    values.put(name, value);
  }

  private static void requireKnown(String name) {
    if (!PLAIN.contains(name)) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED,
          "COPY has no option %s: it takes FORMAT, HEADER, DELIMITER, NULL, QUOTE, ESCAPE, FORCE_QUOTE,"
              + " FORCE_NOT_NULL and FORCE_NULL",
          name);
    }
  }

  private void check() {
    if (!word("encoding", "utf8").matches("utf-?8|unicode")) {
      throw invalid("ENCODING", "UTF8");
    }
    if (!word("header", "false").matches("true|false|on|off|0|1|match")) {
      throw invalid("HEADER", "true, false or match");
    }
    if (delimiter() == quote() || (format() == Format.TEXT && delimiter() == '\\')) {
      throw invalid("DELIMITER", "another character than the one that quotes or escapes");
    }
    var unused = escape();
  }

  Format format() {
    return switch (word("format", "text")) {
      case "text" -> Format.TEXT;
      case "csv" -> Format.CSV;
      case "binary" -> Format.BINARY;
      default -> throw invalid("FORMAT", "text, csv or binary");
    };
  }

  boolean hasHeader() {
    return word("header", "false").matches("true|on|1|match");
  }

  boolean matchesHeader() {
    return word("header", "false").equals("match");
  }

  char delimiter() {
    return character("delimiter", format() == Format.CSV ? ',' : '\t');
  }

  char quote() {
    return character("quote", '"');
  }

  char escape() {
    return character("escape", quote());
  }

  String nullText() {
    return values.getOrDefault("null", format() == Format.CSV ? "" : "\\N");
  }

  /** For each column, whether an option such as {@code force_quote} names it. */
  boolean[] named(String option, List<ResultColumn> columns) {
    boolean[] named = new boolean[columns.size()];
    for (String name : columnLists.getOrDefault(option, List.of())) {
      int[] positions =
          IntStream.range(0, named.length)
              .filter(i -> name.equals("*") || Names.same(columns.get(i).name(), name))
              .toArray();
      if (positions.length == 0) {
        throw new TarnException(ErrorCode.COLUMN_NOT_FOUND, "This COPY has no column %s", name);
      }
      IntStream.of(positions).forEach(i -> named[i] = true);
    }
    return named;
  }

  /** Tells the client that data is about to flow, in or out. */
  void announce(char type, int width, Replies replies) {
    int code = format() == Format.BINARY ? 1 : 0;
    ByteBuf message = replies.begin(type).writeByte(code).writeShort(width);
    for (int i = 0; i < width; i++) {
      message.writeShort(code);
    }
    replies.end();
  }

  private String word(String name, String otherwise) {
    return Names.fold(values.getOrDefault(name, otherwise));
  }

  private char character(String name, char otherwise) {
    String text = values.getOrDefault(name, String.valueOf(otherwise));
    if (!text.matches("[\\x01-\\x7f&&[^\\r\\n]]")) {
      throw invalid(name.toUpperCase(Locale.ROOT), "one ASCII character");
    }
    return text.charAt(0);
  }

  private static TarnException invalid(String option, String wanted) {
    return new TarnException(ErrorCode.INVALID_OPTION, "COPY's %s must be %s", option, wanted);
  }
}
