package dev.tarn.ingest.record;

/** What a node of an {@link InputRecord} holds. */
public enum NodeKind {
  NULL,
  OBJECT,
  ARRAY,

  // Held as bytes
  STRING,
  /** A CSV cell: text that may spell a value of any type. */
  CELL,
  CHARACTER,
  /** A number in JSON's spelling, so that no digit is lost. */
  NUMBER,
  BYTES,

  // Held as a long
  BOOLEAN,
  LONG,
  /** The bits of a double. */
  DOUBLE,
  /** The bits of a float. */
  FLOAT,
  /** Days since 1970. */
  DATE,
  /** Microseconds since midnight. */
  TIME,
  /** Microseconds since 1970, in no zone. */
  TIMESTAMP,
  /** Microseconds since 1970 in UTC. */
  INSTANT,

  /** A value that did not change, and that the log left out. */
  UNAVAILABLE;

  public boolean isText() {
    return this == STRING || this == CELL;
  }

  public boolean isTime() {
    return this == DATE || this == TIME || this == TIMESTAMP || this == INSTANT;
  }

  public boolean isContainer() {
    return this == OBJECT || this == ARRAY;
  }
}
