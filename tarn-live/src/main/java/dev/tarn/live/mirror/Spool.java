package dev.tarn.live.mirror;

import static java.util.Objects.requireNonNull;

import dev.tarn.ingest.format.RecordReader;
import dev.tarn.ingest.format.RowReader;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonRecords;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.source.LoggedSegment;
import dev.tarn.ingest.source.ReadContext;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One source table's changes from one poll. They wait in a file, since a transaction can be larger
 * than memory and its place in the log is known only at its end. Offsets count changes.
 */
final class Spool extends LoggedSegment implements AutoCloseable {
  private final Path file;
  private final DataOutputStream out;
  private final List<byte[]> heads = new ArrayList<>();
  private final NavigableMap<Long, ChangePosition> runs = new TreeMap<>();
  private ChangePosition next;
  private long count;
  private long placed;
  private long inSnapshot;
  private boolean replacing;

  /**
   * Starts an empty spool.
   *
   * @param next the position that a change would have if it shared the last one's coordinate
   */
  Spool(String name, String key, Path file, ChangePosition next) throws IOException {
    super(name, key);
    this.file = file;
    this.next = next;
    this.out =
        new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file), 32 << 10));
  }

  void add(EventJson.Text event) throws IOException {
    if (!heads.contains(event.head())) {
      heads.add(event.head());
    }
    out.writeInt(heads.indexOf(event.head()));
    out.writeInt(event.tail().length);
    out.write(event.tail());
    count++;
  }

  /**
   * Gives a coordinate to the changes that have none yet.
   *
   * @param since the coordinate up to which the table's snapshot holds its changes
   */
  void place(String coordinate, String since) {
    if (runs.isEmpty() || !coordinate.equals(next.coordinate())) {
      next = coordinate.equals(next.coordinate()) ? next : new ChangePosition(coordinate, 0);
      runs.put(placed, next);
    }
    next = new ChangePosition(coordinate, next.index() + count - placed);
    placed = count;
    if (!coordinate.isEmpty() && coordinate.compareTo(since) <= 0) {
      inSnapshot = count;
    }
  }

  /** Says that the changes are a whole snapshot, which takes the place of the table's rows. */
  void markAsReplacement() {
    replacing = true;
  }

  ChangePosition next() {
    return next;
  }

  /** Ends the writing, and says whether there is anything to apply. */
  boolean finish() throws IOException {
    out.close();
    return count > inSnapshot;
  }

  @Override
  public boolean isAtomic() {
    return replacing;
  }

  @Override
  public boolean replacesLog() {
    return replacing;
  }

  @Override
  public long heldUpTo(String position) {
    ChangePosition held = ChangePosition.parse(position);
    for (Map.Entry<Long, ChangePosition> run : runs.entrySet()) {
      int order = run.getValue().coordinate().compareTo(held.coordinate());
      long end = Objects.requireNonNullElse(runs.higherKey(run.getKey()), count);
      if (order > 0 || run.getValue().coordinate().isEmpty()) {
        return run.getKey();
      }
      if (order == 0) {
        return Math.min(end, run.getKey() + Math.max(0, held.index() + 1 - run.getValue().index()));
      }
    }
    return count;
  }

  @Override
  public String position(long offset, long line) {
    return positionOf(offset - 1).toString();
  }

  @Override
  public String place(long offset) {
    ChangePosition position = positionOf(offset);
    return position.coordinate().isEmpty() ? "" : position.coordinate() + ":" + position.index();
  }

  @Override
  public RecordReader open(@Nullable String held, ReadContext context) throws IOException {
    DataInputStream in =
        new DataInputStream(new BufferedInputStream(Files.newInputStream(file), 64 << 10));
    return new RowReader() {
      private byte[] text = new byte[4096];
      private @Nullable JsonRecords parser;

      @Override
      protected boolean read(InputRecord record) throws IOException {
        if (offset() == count) {
          return false;
        }
        byte[] head = heads.get(in.readInt());
        int length = head.length + in.readInt();
        text = length < text.length ? text : new byte[length + 1];
        System.arraycopy(head, 0, text, 0, head.length);
        in.readFully(text, head.length, length - head.length);
        if (offset() < inSnapshot) {
          record.add(NodeKind.NULL);
        } else {

          parser =
              parser != null && parser.record().equals(record) ? parser : new JsonRecords(record);
          // The blank after the text shows where it ends.
          text[length] = ' ';
          parser.parse(text, 0, length + 1);
        }
        return true;
      }

      @Override
      public void close() throws IOException {
        in.close();
      }
    };
  }

  @Override
  public void close() throws IOException {
    out.close();
    Files.deleteIfExists(file);
  }

  private ChangePosition positionOf(long offset) {
    Map.Entry<Long, ChangePosition> run = requireNonNull(runs.floorEntry(offset));
    return new ChangePosition(
        run.getValue().coordinate(), run.getValue().index() + offset - run.getKey());
  }
}
