package dev.tarn.spark.job;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import scala.Tuple2;

/** A sender's blocks in a temporary file: a task pushes them, and Spark pulls. */
final class Spool implements AutoCloseable {
  private final RandomAccessFile file;
  private final List<Entry> entries = new ArrayList<>();

  private record Entry(long key, int length) {}

  Spool(Path folder) throws IOException {
    Path path = Files.createTempFile(folder, "blocks-", "");
    this.file = new RandomAccessFile(path.toFile(), "rw");
    // Without a name, the file cannot outlive a crash.
    Files.delete(path);
  }

  int size() {
    return entries.size();
  }

  void add(long key, byte[] block) {
    try {
      file.write(block);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    entries.add(new Entry(key, block.length));
  }

  Iterator<Tuple2<Long, byte[]>> read() throws IOException {
    file.seek(0);
    return entries.stream().map(entry -> new Tuple2<>(entry.key(), next(entry))).iterator();
  }

  private byte[] next(Entry entry) {
    byte[] block = new byte[entry.length()];
    try {
      file.readFully(block);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return block;
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
