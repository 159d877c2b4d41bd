package dev.tarn.ingest.format;

import static java.util.stream.Collectors.toSet;

import dev.tarn.core.table.Names;
import dev.tarn.ingest.option.FileFormat;
import dev.tarn.ingest.option.ReadOptions;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.Name;
import dev.tarn.ingest.record.Notices;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds out what a stream holds, and opens the reader for it. */
public final class Formats {
  private static final Map<String, String> OTHER_FORMATS =
      Map.of(
          "504b0304", "a zip archive or a workbook: unpack it, or save the sheet as CSV",
          "d0cf11e0", "an Excel workbook: save the sheet as CSV",
          "425a6839", "compressed with bzip2: unpack it, or use gzip or zstd",
          "fd377a58", "compressed with xz: unpack it, or use gzip or zstd");

  private static final Pattern SDC_RECORD = Pattern.compile("^\\u00a1\\{|[{,]\\s*\"sqpath\"\\s*:");
  private static final Pattern JSON_START =
      Pattern.compile("(?:\\s*(?://|```).*)?\\s*(\\{|\\[\\s*[{\\]]|\\[\\s*$|null\\s|$)");
  private static final Pattern EXTENSION =
      Pattern.compile("\\.(?!(?:gz|gzip|zstd?)$)([a-z][a-z0-9]*)(?:\\.(?:gz|gzip|zstd?))?$");

  private Formats() {}

  /**
   * Starts on a stream's content, whatever its compression and encoding.
   *
   * @param growing whether its last line may be unfinished
   */
  public static ByteInput input(InputStream raw, long size, boolean growing, ReadOptions options)
      throws IOException {
    ByteInput input = new ByteInput(Streams.decoded(raw, options.encoding()), growing, size);
    input.fill();
    return input;
  }

  /** Starts on text that is UTF-8 already. */
  public static ByteInput input(byte[] text) {
    return new ByteInput(text);
  }

  public static boolean isCompressed(Path file) throws IOException {
    try (InputStream stream = Files.newInputStream(file)) {
      return Streams.isCompressed(HexFormat.of().formatHex(stream.readNBytes(4)));
    }
  }

  /** A small file's whole text, whatever its encoding. */
  public static String readText(Path file) throws IOException {
    try (InputStream stream = Files.newInputStream(file)) {
      byte[] text = Streams.decoded(stream, Optional.empty()).readAllBytes();
      return EncodingGuard.readable(text, 0, text.length);
    }
  }

  /** Opens the text of an error record, which goes on being known by its first line. */
  public static RecordReader openStored(
      FileFormat format, ByteInput input, ReadOptions options, long line, Notices notices)
      throws IOException {
    RecordReader reader = openText(format, input, options.forStored(format), List.of(), notices);
    input.line = format == FileFormat.CSV ? line - 1 : line;
    return reader;
  }

  /** The format that an option names, or else that the name and the first bytes show. */
  public static FileFormat detect(String name, ByteInput input, ReadOptions options)
      throws IOException {
    String head =
        new String(input.buffer, 0, Math.min(input.limit, 4096), StandardCharsets.ISO_8859_1);
    String other =
        OTHER_FORMATS.get(HexFormat.of().formatHex(input.buffer, 0, Math.min(input.limit, 4)));
    if (other != null) {
      throw new IOException("it is " + other);
    }
    if (options.format().isPresent()) {
      return options.format().get();
    }
    if (head.startsWith("PAR1") && head.contains("\0")) {
      return FileFormat.PARQUET;
    }
    if (head.startsWith("Obj\1")) {
      return FileFormat.AVRO;
    }
    if (head.chars().filter(c -> c < '\t').count() * 16 > head.length() + 16) {
      throw new IOException("it is not text, Parquet or Avro: if it is text, name its --encoding");
    }
    String extension = extension(name);
    if (Set.of("csv", "tsv", "psv").contains(extension)) {
      return FileFormat.CSV;
    }
    if (SDC_RECORD.matcher(head).find()) {
      return FileFormat.SDC_JSON;
    }
    return extension.contains("json") || JSON_START.matcher(head).lookingAt()
        ? FileFormat.JSON
        : FileFormat.CSV;
  }

  /** A file name's extension in lower case, leaving out that of its compression. */
  public static String extension(String name) {
    Matcher last = EXTENSION.matcher(Names.fold(name));
    return last.find() ? last.group(1) : "";
  }

  /**
   * Opens a text format. The reader takes over the input.
   *
   * @param columns the target's columns, if known, which help to find a CSV file's header
   */
  public static RecordReader openText(
      FileFormat format,
      ByteInput input,
      ReadOptions options,
      List<String> columns,
      Notices notices)
      throws IOException {
    if (format != FileFormat.CSV) {
      return new JsonReader(input, format, notices);
    }
    Set<String> expected = columns.stream().map(Name::loose).collect(toSet());
    Optional<CsvLayout> layout = CsvLayout.detect(input, options, expected);
    while (layout.isEmpty() && input.fill()) {
      layout = CsvLayout.detect(input, options, expected);
    }
    layout = layout.isPresent() ? layout : CsvLayout.detect(input, options, expected);
    return layout.isPresent() ? new CsvReader(input, layout.get(), notices) : new NoRecords(input);
  }

  /** Opens an Avro file. The reader takes over the input. */
  public static RecordReader openAvro(ByteInput input, Notices notices) throws IOException {
    return new AvroReader(input.rest(), notices);
  }

  public static RecordReader openParquet(Path file, Notices notices) throws IOException {
    return new ParquetReader(file, notices);
  }

  private static final class NoRecords extends RowReader {
    private final ByteInput input;

    NoRecords(ByteInput input) {
      this.input = input;
    }

    @Override
    protected boolean read(InputRecord record) {
      return false;
    }

    @Override
    public void close() throws IOException {
      input.close();
    }
  }
}
