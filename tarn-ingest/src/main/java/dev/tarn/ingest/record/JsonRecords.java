package dev.tarn.ingest.record;

/**
 * Parses one JSON record after another. A source's records mostly differ only in some scalars, so
 * it learns {@linkplain Template templates} from them and tries those first.
 */
public final class JsonRecords {
  private static final int MAX_TEMPLATES = 8;
  private static final int MAX_TEMPLATE_BYTES = 64 << 10;

  /** A few records do not repay the learning. */
  private static final int FIRST_REST = 16;

  /** How many matches it takes to earn back one miss. */
  private static final int MISS_COST = 8;

  private static final int MAX_CREDIT = 64 * MISS_COST;
  private static final int LONG_REST = 20_000;

  private final InputRecord record;
  private final JsonParser parser;
  private final Template[] templates = new Template[MAX_TEMPLATES];
  private int known;
  private int credit = MAX_CREDIT;
  private int rest = FIRST_REST;

  public JsonRecords(InputRecord record) {
    this.record = record;
    this.parser = new JsonParser(record);
  }

  public InputRecord record() {
    return record;
  }

  /** As {@link JsonParser#parseRecord}. */
  public int parse(byte[] source, int from, int to) {
    if (rest > 0) {
      rest--;
      return parser.parseRecord(source, from, to);
    }
    for (int i = 0; i < known; i++) {
      int end = parser.parseLike(templates[i], source, from, to);
      if (end != JsonParser.INCOMPLETE) {
        credit = Math.min(credit + 1, MAX_CREDIT);
        if (i > 0) {
          putFirst(templates[i], i);
        }
        return end;
      }
    }
    return parseAndLearn(source, from, to);
  }

  public int lineBreaks() {
    return parser.lineBreaks();
  }

  /** Whether the last record is known to be all ASCII. */
  public boolean wasAscii() {
    return parser.wasAscii();
  }

  private int parseAndLearn(byte[] source, int from, int to) {
    int end = parser.parseRecord(source, from, to);
    if (end == JsonParser.INCOMPLETE) {
      return end;
    }
    credit -= MISS_COST;
    if (credit < 0) {
      credit = MAX_CREDIT;
      rest = LONG_REST;
    } else if (record.is(0, NodeKind.OBJECT)
        && parser.wasStandard()
        && end - from <= MAX_TEMPLATE_BYTES) {
      learn(Template.of(record, parser.lineBreaks()));
    }
    return end;
  }

  private void learn(Template seen) {
    for (int i = 0; i < known; i++) {
      Template wider = templates[i].widenedTo(seen);
      if (wider != null) {
        putFirst(wider, i);
        return;
      }
    }
    known = Math.min(known + 1, MAX_TEMPLATES);
    putFirst(seen, known - 1);
  }

  private void putFirst(Template template, int inPlaceOf) {
    System.arraycopy(templates, 0, templates, 1, inPlaceOf);
    templates[0] = template;
  }
}
