package dev.tarn.kudu.catalog;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Documents;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;

/** One kind of entries among the catalog's documents. Safe for many threads and processes. */
public final class Shelf {
  private final Documents documents;
  private final String kind;
  private final Map<String, Parsed> parsed = new ConcurrentHashMap<>();

  private record Parsed(String text, TableEntry entry) {}

  public Shelf(Documents documents, String kind) {
    this.documents = documents;
    this.kind = kind;
  }

  public Optional<Slot> find(String key) {
    return read(key).map(found -> new Slot(key, found.entry()));
  }

  public List<Slot> all() {
    return documents.list(kind).entrySet().stream()
        .map(found -> new Slot(found.getKey(), parse(found.getKey(), found.getValue()).entry()))
        .toList();
  }

  /** Empty if the key is taken. */
  public Optional<Slot> add(String key, TableEntry entry) {
    return documents.replace(kind, key, null, EntryJson.write(entry))
        ? Optional.of(new Slot(key, entry))
        : Optional.empty();
  }

  private Optional<Parsed> read(String key) {
    return documents.get(kind, key).map(text -> parse(key, text));
  }

  private Parsed parse(String key, String text) {
    Parsed known = parsed.get(key);
    if (known == null || !known.text().equals(text)) {
      known = new Parsed(text, EntryJson.read(key, text));
      parsed.put(key, known);
    }
    return known;
  }

  /** Where one table's entry lies. A later table under the same key is not this one. */
  public final class Slot {
    private final String key;
    private volatile TableEntry lastRead;

    private Slot(String key, TableEntry entry) {
      this.key = key;
      this.lastRead = entry;
    }

    /** The entry as it was last read, which is enough for what never changes. */
    public TableEntry known() {
      return lastRead;
    }

    /** The latest entry, or the last that was read if the table has been dropped. */
    public TableEntry latestOrKnown() {
      return stored().map(Parsed::entry).orElse(lastRead);
    }

    public TableEntry read() {
      return required().entry();
    }

    /** Stores an entry unless another than the expected one is there. */
    public boolean replace(TableEntry expected, TableEntry next) {
      Parsed now = required();
      return now.entry().equals(expected)
          && documents.replace(kind, key, now.text(), EntryJson.write(next));
    }

    @CanIgnoreReturnValue
    public TableEntry update(UnaryOperator<TableEntry> change) {
      while (true) {
        TableEntry before = read();
        TableEntry after = change.apply(before);
        if (after.equals(before) || replace(before, after)) {
          return after;
        }
      }
    }

    public void remove() {
      for (Optional<Parsed> now = stored(); now.isPresent(); now = stored()) {
        documents.replace(kind, key, now.get().text(), null);
      }
      parsed.remove(key);
    }

    private Optional<Parsed> stored() {
      Optional<Parsed> found =
          Shelf.this.read(key).filter(now -> now.entry().id().equals(lastRead.id()));
      found.ifPresent(now -> lastRead = now.entry());
      return found;
    }

    private Parsed required() {
      return stored()
          .orElseThrow(
              () ->
                  new TarnException(
                      ErrorCode.TABLE_NOT_FOUND, "Table %s has been dropped", lastRead.name()));
    }
  }
}
