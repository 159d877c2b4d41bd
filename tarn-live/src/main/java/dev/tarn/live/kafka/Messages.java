package dev.tarn.live.kafka;

import dev.tarn.ingest.expression.Expression;
import dev.tarn.ingest.format.ByteInput;
import dev.tarn.ingest.format.CountingStream;
import dev.tarn.ingest.format.Formats;
import dev.tarn.ingest.format.RecordReader;
import dev.tarn.ingest.option.ChangeLogFormat;
import dev.tarn.ingest.option.FileFormat;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.RecordException;
import dev.tarn.ingest.source.LoggedSegment;
import dev.tarn.ingest.source.ReadContext;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Messages of one partition. Each is read like a small file, so an offset here is a message's
 * distance from the first one, with the number of a record within it in the low bits.
 */
final class Messages extends LoggedSegment {
  private static final int RECORD_BITS = 26;

  private final List<ConsumerRecord<byte[], byte[]>> messages;
  private final IngestOptions options;
  private final long first;
  private final long end;

  Messages(
      String name,
      String key,
      List<ConsumerRecord<byte[], byte[]>> messages,
      IngestOptions options) {
    super(name, key);
    noteTime(messages.get(0).timestamp());
    this.messages = messages;
    this.options = options;
    this.first = messages.get(0).offset();
    this.end = messages.get(messages.size() - 1).offset() + 1;
  }

  @Override
  public long heldUpTo(String position) {
    TopicPosition held = TopicPosition.parse(position);
    return options.fromStart() || held.offset() < first
        ? 0
        : (Math.min(held.offset() - first, end - first) << RECORD_BITS) + held.records();
  }

  @Override
  public String position(long offset, long line) {
    long message = first + (offset >> RECORD_BITS);
    // With one table, what it has is what every table has.
    boolean alone = options.table().filter(table -> !Expression.isExpression(table)).isPresent();
    return new TopicPosition(message, offset & ((1L << RECORD_BITS) - 1), alone ? message : first)
        .toString();
  }

  @Override
  public String place(long offset) {
    return (first + (offset >> RECORD_BITS)) + ":" + (offset & ((1L << RECORD_BITS) - 1));
  }

  @Override
  public RecordReader open(@Nullable String held, ReadContext context) {
    return new Reader(context);
  }

  /** Debezium's key and headers say what its value may not, so they are read with it. */
  private byte[] text(ConsumerRecord<byte[], byte[]> message) {
    if (options.changeLogFormat() != ChangeLogFormat.DEBEZIUM
        || !isObject(message.key())
        || !isObject(message.value())) {
      return message.value();
    }
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    write(text, "{\"key\":", message.key());
    write(text, ",\"value\":", message.value());
    Header oldKey = message.headers().lastHeader("__debezium.oldkey");
    if (oldKey != null && isObject(oldKey.value())) {
      write(text, ",\"headers\":{\"__debezium.oldkey\":", oldKey.value());
      text.write('}');
    }
    text.write('}');
    return text.toByteArray();
  }

  private static boolean isObject(byte @Nullable [] json) {
    return json != null && json.length > 0 && json[0] == '{';
  }

  private static void write(ByteArrayOutputStream text, String label, byte[] value) {
    text.writeBytes(label.getBytes(StandardCharsets.UTF_8));
    text.writeBytes(value);
  }

  private final class Reader implements RecordReader {
    private final ReadContext context;
    private @Nullable RecordReader inner;
    private FileFormat format = FileFormat.JSON;
    private String header = "";
    private int index = -1;
    private long records;

    Reader(ReadContext context) {
      this.context = context;
    }

    @Override
    public boolean next(InputRecord record) {
      records++;
      try {
        while (inner == null || !inner.next(record)) {
          inner = null;
          records = 0;
          index = Math.min(index + 1, messages.size());
          if (index == messages.size()) {
            return false;
          }
          inner = messages.get(index).value() == null ? null : open(text(messages.get(index)));
        }
        return true;
      } catch (IOException e) {
        // Unlike a file, a message cannot be mended, so it must not hold up those behind it.
        inner = null;
        byte[] value = messages.get(index).value();
        record.clear();
        record.setRaw(value, 0, value.length);
        throw RecordException.malformed("The message cannot be read: %s", e.getMessage());
      }
    }

    private RecordReader open(byte[] text) throws IOException {
      if (text.length > 5 && text[0] == 0 && text[1] == 0) {
        throw new IOException("it needs a schema registry: have its producer write JSON");
      }
      boolean plainJson = text.length > 1 && text[0] == '{' && text[1] != 0;
      ByteInput input =
          plainJson
              ? Formats.input(text)
              : Formats.input(
                  new CountingStream(new ByteArrayInputStream(text), text.length),
                  text.length,
                  false,
                  options.read());
      boolean mayBeSdc = options.changeLogFormat() != ChangeLogFormat.DEBEZIUM;
      FileFormat found =
          plainJson && !mayBeSdc ? FileFormat.JSON : Formats.detect("", input, options.read());
      if (found == FileFormat.PARQUET) {
        throw new IOException("Parquet is read only from files");
      }
      if (found == FileFormat.CSV && options.read().format().isEmpty()) {
        throw new IOException("it is not JSON: for CSV, add --format csv");
      }
      RecordReader reader =
          found == FileFormat.AVRO
              ? Formats.openAvro(input, context.notices())
              : Formats.openText(
                  found, input, options.read(), context.columns(), context.notices());
      format = reader.format();
      header = reader.header();
      return reader;
    }

    @Override
    public long offset() {
      return ((line() - first) << RECORD_BITS) + records;
    }

    /** The message's offset, by which Kafka's tools find it. */
    @Override
    public long line() {
      return index < messages.size() ? messages.get(Math.max(index, 0)).offset() : end;
    }

    @Override
    public FileFormat format() {
      return format;
    }

    @Override
    public String header() {
      return header;
    }

    @Override
    public boolean mayUseDecimalCommas() {
      return inner != null && inner.mayUseDecimalCommas();
    }

    @Override
    public void close() {}
  }
}
