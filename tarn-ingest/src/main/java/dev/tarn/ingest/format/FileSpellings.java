package dev.tarn.ingest.format;

import static java.util.stream.Collectors.toSet;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.ingest.convert.NumberText;
import dev.tarn.ingest.convert.TimeText;
import dev.tarn.ingest.option.ReadOptions;
import dev.tarn.ingest.record.DateOrder;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.RecordException;
import dev.tarn.ingest.record.Spellings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Settles an ambiguous value by the file's other values: one 13/04/2026 shows how to read
 * 03/04/2026. The file is searched only when such a value turns up.
 */
public final class FileSpellings implements Spellings {
  /** Reads the same records again. */
  public interface Rereader {
    RecordReader open() throws IOException;
  }

  private final String source;
  private final ReadOptions options;
  private final RecordReader reader;
  private final Rereader again;
  private final Map<String, Set<Character>> marks = new HashMap<>();
  private final Map<String, Set<Boolean>> orders = new HashMap<>();
  private final Map<String, Set<DateOrder>> shortOrders = new HashMap<>();
  private boolean searched;

  public FileSpellings(String source, ReadOptions options, RecordReader reader, Rereader again) {
    this.source = source;
    this.options = options;
    this.reader = reader;
    this.again = again;
  }

  @Override
  public boolean pointMayGroup() {
    return options.decimalMark() == 0 ? reader.mayUseDecimalCommas() : options.decimalMark() == ',';
  }

  @Override
  public char givenDecimalMark() {
    return options.decimalMark();
  }

  @Override
  public Optional<DateOrder> givenDateOrder() {
    return options.dateOrder();
  }

  @Override
  public DateOrder shortDateOrder(InputRecord record, int node) {
    search();
    return only(
        shortOrders.getOrDefault(record.name(node), Set.of()),
        record,
        node,
        "the day, the month or the year first",
        "--date-order day-first, month-first or year-first");
  }

  /** Spreadsheets turn the century at 30 and POSIX at 69, so the years between are in doubt. */
  @Override
  public int year(InputRecord record, int node, int twoDigits) {
    int first = options.firstYear();
    if (first == 0 && twoDigits >= 30 && twoDigits < 69) {
      throw ambiguous(
          record,
          node,
          "the year 19" + twoDigits + " or 20" + twoDigits,
          "--first-year, as in --first-year 1950");
    }
    first = first == 0 ? 1969 : first;
    return first + Math.floorMod(twoDigits - first, 100);
  }

  @Override
  public char decimalMark(InputRecord record, int node) {
    return settle(
        marks,
        record,
        node,
        "a decimal mark or a thousands separator",
        "--decimal-separator point or comma");
  }

  @Override
  public boolean dayFirst(InputRecord record, int node) {
    return settle(
        orders,
        record,
        node,
        "the day or the month first",
        "--date-order day-first or month-first");
  }

  private <T> T settle(
      Map<String, Set<T>> shown, InputRecord record, int node, String readings, String remedy) {
    search();
    Set<T> evidence = shown.get(record.name(node));
    if (evidence == null) {
      evidence = shown.values().stream().flatMap(Set::stream).collect(toSet());
    }
    return only(evidence, record, node, readings, remedy);
  }

  private <T> T only(
      Set<T> evidence, InputRecord record, int node, String readings, String remedy) {
    if (evidence.size() != 1) {
      throw ambiguous(record, node, readings, remedy);
    }
    return evidence.iterator().next();
  }

  private TarnException ambiguous(InputRecord record, int node, String readings, String remedy) {
    return new TarnException(
        ErrorCode.AMBIGUOUS_INPUT,
        "%s, line %d: %s in %s could have %s, and the other values do not tell: add %s",
        source,
        reader.line(),
        JsonText.shown(record, node),
        record.name(node),
        readings,
        remedy);
  }

  private void search() {
    if (searched) {
      return;
    }
    searched = true;
    InputRecord record = new InputRecord();
    try (RecordReader others = again.open()) {
      for (boolean more = true; more; ) {
        try {
          more = others.next(record);
          if (more) {
            collect(record, record.root());
          }
        } catch (RecordException reportedWhenLoaded) {
          // A broken record shows nothing.
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void collect(InputRecord record, int node) {
    for (int child : record.children(node)) {
      collect(record, child);
    }
    if (record.kind(node).isText() && record.end(node) - record.start(node) <= 48) {
      String text = record.text(node);
      char mark = NumberText.markShownBy(text);
      if (mark == '.' || mark == ',') {
        marks.computeIfAbsent(record.name(node), name -> new HashSet<>()).add(mark);
      }
      Set<DateOrder> possible = TimeText.ordersOfShortDate(text);
      if (!possible.isEmpty()) {
        shortOrders.computeIfAbsent(record.name(node), name -> possible).retainAll(possible);
      }
      TimeText.dayFirstShownBy(text)
          .ifPresent(
              order ->
                  orders.computeIfAbsent(record.name(node), name -> new HashSet<>()).add(order));
    }
  }
}
