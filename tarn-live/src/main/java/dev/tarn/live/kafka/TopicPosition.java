package dev.tarn.live.kafka;

import dev.tarn.ingest.source.StoredPosition;
import java.util.List;

/**
 * How much of a partition a table has, in the form that is stored with the table.
 *
 * @param offset the first message that it lacks, wholly or in part
 * @param records how many of that message's records it has
 * @param everyTable a message before which every table had all, when this one was committed
 */
record TopicPosition(long offset, long records, long everyTable) {

  static TopicPosition parse(String text) {
    List<String> parts = StoredPosition.read(text);
    return new TopicPosition(
        Long.parseLong(parts.get(0)), Long.parseLong(parts.get(1)), Long.parseLong(parts.get(2)));
  }

  @Override
  public String toString() {
    return StoredPosition.write(offset, records, everyTable);
  }
}
