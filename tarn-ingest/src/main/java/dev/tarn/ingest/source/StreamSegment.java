package dev.tarn.ingest.source;

import dev.tarn.ingest.format.ByteInput;
import dev.tarn.ingest.format.Formats;
import dev.tarn.ingest.format.RecordReader;
import dev.tarn.ingest.option.FileFormat;
import dev.tarn.ingest.option.ReadOptions;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Standard input or a pipe: it can be read once, and has no position. */
final class StreamSegment implements Segment {
  private final String name;
  private final InputStream stream;
  private final ReadOptions options;
  private final BooleanSupplier interrupted;
  private FileFormat format = FileFormat.JSON;
  private byte[] head = new byte[0];

  StreamSegment(String name, InputStream stream, ReadOptions options, BooleanSupplier interrupted) {
    this.name = name;
    this.stream = stream;
    this.options = options;
    this.interrupted = interrupted;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public RecordReader open(@Nullable String held, ReadContext context) throws IOException {
    ByteInput input =
        Formats.input(
            new Pipe(stream, interrupted, context.onIdle()), Long.MAX_VALUE, false, options);
    format = Formats.detect(name, input, options);
    head = input.bufferedLines();
    return switch (format) {
      case PARQUET ->
          throw new IOException("it is Parquet, which a pipe gives only with --format parquet");
      case AVRO -> Formats.openAvro(input, context.notices());
      default -> Formats.openText(format, input, options, context.columns(), context.notices());
    };
  }

  /** Only the first lines are still there. */
  @Override
  public RecordReader reread(ReadContext context) throws IOException {
    byte[] text = format == FileFormat.AVRO ? new byte[0] : head;
    return Formats.openText(
        format, Formats.input(text), options, context.columns(), context.notices());
  }
}
