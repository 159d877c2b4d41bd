package dev.tarn.ingest.format;

import dev.tarn.ingest.option.FileFormat;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonParser;
import dev.tarn.ingest.record.JsonRecords;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.record.RecordException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Reads JSON objects: one a line, spread over lines, or in arrays. */
final class JsonReader extends TextReader {
  /** Starts a file of StreamSets records. */
  static final byte SDC_MAGIC = (byte) 0xa1;

  private final boolean sdc;
  private @Nullable JsonRecords parser;
  private int openArrays;
  private boolean torn;

  JsonReader(ByteInput input, FileFormat format, Notices notices) {
    super(input, notices);
    this.sdc = format == FileFormat.SDC_JSON;
  }

  @Override
  public boolean next(InputRecord record) throws IOException {
    if (torn) {
      return false;
    }
    boolean found = skipToValue();
    markRecord();
    if (!found && openArrays > 0 && !input.growing()) {
      throw new IOException(
          "it ends at line " + line() + " inside an array, so part of it is missing");
    }
    if (!found || !parse(record)) {
      return false;
    }
    if (sdc) {
      SdcRecords.unwrap(record);
    }
    return true;
  }

  /** Nothing inside a value has a line that ends in one brace and a next that starts with one. */
  @Override
  public boolean skipTo(long target) throws IOException {
    if (!skipToValue() || openArrays > 0) {
      return super.skipTo(target);
    }
    for (int end = input.bufferLine(); end < input.limit; end = input.bufferLine()) {
      boolean closes = end > input.position && input.buffer[end - 1] == '}';
      input.position = end;
      input.skipLineBreak();
      if (closes
          && input.offset() >= target
          && (input.position < input.limit || input.fill())
          && input.buffer[input.position] == '{') {
        markRecord();
        return true;
      }
    }
    return false;
  }

  private boolean parse(InputRecord record) throws IOException {
    if (parser == null || !parser.record().equals(record)) {
      parser = new JsonRecords(record);
    }
    int end;
    try {
      do {
        end = parser.parse(input.buffer, input.position, input.limit);
      } while (end == JsonParser.INCOMPLETE && input.fill());
    } catch (RecordException e) {
      throw skipBroken(record, e.getMessage());
    }
    if (end == JsonParser.INCOMPLETE) {
      if (input.growing()) {
        return false;
      }
      throw skipBroken(record, "it is never closed");
    }
    if (record.kind(0) != NodeKind.OBJECT && record.kind(0) != NodeKind.NULL) {
      throw skipBroken(record, "a record must be an object in braces");
    }
    int start = input.position;
    input.position = end;
    input.line += parser.lineBreaks();
    byte[] recoded = parser.wasAscii() ? null : encoding.recode(input.buffer, start, end, line());
    if (recoded != null) {
      new JsonParser(record).parseRecord(recoded, 0, recoded.length);
    }
    return true;
  }

  /** Consumes a broken record, and leaves its text in the record. */
  private RecordException skipBroken(InputRecord record, String reason) throws IOException {
    if (openArrays > 0) {
      throw new IOException("the array's item at line " + line() + " is not valid: " + reason);
    }
    int end = input.bufferLine();
    record.clear();
    // The writer may yet finish a last line, so a later run reads it again.
    torn = end == input.limit;
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    text.write(input.buffer, input.position, end - input.position);
    if (!torn) {
      input.position = end;
      if (text.toString(StandardCharsets.UTF_8).strip().equals("{")) {
        takeIndentedLines(text);
      }
    }
    record.setRaw(text.toByteArray(), 0, text.size());
    return RecordException.malformed("The record is not valid JSON: %s", reason);
  }

  /** The inner lines of an object that is spread over lines must not pass for records. */
  private void takeIndentedLines(ByteArrayOutputStream text) throws IOException {
    long start = offset();
    while (input.position < input.limit && input.skipLineBreak()) {
      int end = input.bufferLine();
      if (end == input.position ? end == input.limit : input.buffer[input.position] == '{') {
        return;
      }
      if (input.offset() - start > InputRecord.MAX_BYTES) {
        throw new IOException("the record at line " + line() + " is never closed");
      }
      text.write('\n');
      text.write(input.buffer, input.position, end - input.position);
      input.position = end;
    }
  }

  private boolean skipToValue() throws IOException {
    while (input.position < input.limit || input.fill()) {
      switch (input.buffer[input.position]) {
        case '\n', '\r' -> input.skipLineBreak();
        // 0x1a ends a DOS file, and 0x1e starts each record of a JSON text sequence.
        case ' ', '\t', ',', 0x1a, 0x1e, SDC_MAGIC -> input.position++;
        case '[' -> {
          if (!startsArrayOfRecords()) {
            return true;
          }
          openArrays++;
          input.position++;
        }
        case ']' -> {
          openArrays = Math.max(0, openArrays - 1);
          input.position++;
        }
        case '/', '#', '`' -> {
          if (!skipComment()) {
            return true;
          }
        }
        default -> {
          if (!skipByteOrderMark()) {
            return true;
          }
        }
      }
    }
    return false;
  }

  private boolean startsArrayOfRecords() throws IOException {
    for (int ahead = 1; input.position + ahead < input.limit || input.fill(); ahead++) {
      byte next = input.buffer[input.position + ahead];
      if (!Character.isWhitespace(next)) {
        return next == '{' || next == ']' || next == 'n';
      }
    }
    return true;
  }

  private boolean skipComment() throws IOException {
    int end = input.bufferLine();
    String text = EncodingGuard.readable(input.buffer, input.position, end);
    boolean comment = text.startsWith("//") || text.startsWith("#") || text.startsWith("```");
    if (comment && (end < input.limit || !input.growing())) {
      input.position = end;
      return true;
    }
    return false;
  }

  /** Files that were joined keep their marks. */
  private boolean skipByteOrderMark() {
    int at = input.position;
    boolean mark =
        input.buffer[at] == (byte) 0xef
            && at + 2 < input.limit
            && input.buffer[at + 1] == (byte) 0xbb
            && input.buffer[at + 2] == (byte) 0xbf;
    input.position += mark ? 3 : 0;
    return mark;
  }

  @Override
  public FileFormat format() {
    return sdc ? FileFormat.SDC_JSON : FileFormat.JSON;
  }
}
