package dev.tarn.ingest.destination;

import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.ingest.changelog.Change;
import dev.tarn.ingest.changelog.DocumentEdit;
import dev.tarn.ingest.option.FileFormat;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.FieldPath;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.Name;
import dev.tarn.ingest.record.NameCache;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.record.RecordException;
import dev.tarn.ingest.record.Template;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the node of a change that fills each column of a table. */
final class FieldMapping {
  private static final int NONE = InputRecord.NONE;

  /** How well a field's name fits a column's, best first. */
  private enum Fit {
    EXACT,
    OTHER_CASE,
    LOOSE
  }

  private record Match(int column, Fit fit) {
    static final Match NO_COLUMN = new Match(NONE, Fit.LOOSE);
  }

  private final TableName table;
  private final TableSchema schema;
  private final Notices notices;
  private final Map<Integer, FieldPath> mapped = new LinkedHashMap<>();
  private final NameCache<Match> fields = new NameCache<>(name -> match(name, false));
  private final NameCache<Match> headings = new NameCache<>(name -> match(name, true));
  private final Match[] matches;
  private final int[] lastNodes;
  private @Nullable Template lastTemplate;
  private int lastRow;

  FieldMapping(TableName table, TableSchema schema, IngestOptions options, Notices notices) {
    this.table = table;
    this.schema = schema;
    this.notices = notices;
    this.matches = new Match[schema.columns().size()];
    this.lastNodes = new int[matches.length];
    options
        .mappings()
        .forEach(
            (column, path) -> {
              if (schema.indexOf(column) >= 0) {
                mapped.put(schema.indexOf(column), path);
              } else {
                notices.say(table + " has no column " + column + " for --map to fill.");
              }
            });
  }

  /**
   * The node for a mapped path: in the row, or else, for a value about the change, in the record.
   */
  static int findMapped(Change change, FieldPath path) {
    FieldPath inRow = change.withinRow(path);
    int node = inRow.find(change.record(), change.row());
    return node != NONE || inRow.length() < path.length()
        ? node
        : path.find(change.record(), change.record().root());
  }

  /** Sets each column's node in the change's row, or NONE. */
  void bindRow(Change change, FileFormat format, int[] nodes) {
    Template template = change.record().templateOf(change.row());
    if (template == null || !template.equals(lastTemplate) || change.row() != lastRow) {
      lastTemplate = null;
      bindByName(change.record(), change.row(), format, lastNodes);
      lastTemplate = template;
      lastRow = change.row();
    }
    System.arraycopy(lastNodes, 0, nodes, 0, nodes.length);
    if (!mapped.isEmpty()) {
      mapped.forEach((column, path) -> nodes[column] = findMapped(change, path));
    }
  }

  /** Sets each column's node among the values before the change, or NONE. */
  void bindBefore(Change change, FileFormat format, int[] nodes) {
    bindByName(change.record(), change.before(), format, nodes);
    if (!mapped.isEmpty()) {
      mapped.forEach(
          (column, path) ->
              nodes[column] = change.withinRow(path).find(change.record(), change.before()));
    }
  }

  /**
   * Applies a change's edits to the nodes of the columns that they replace as a whole.
   *
   * @return by column, the edits inside its stored value, with paths from that value
   */
  Map<Integer, List<DocumentEdit>> bindEdits(Change change, int[] nodes) {
    Map<Integer, List<DocumentEdit>> inside = new HashMap<>();
    for (DocumentEdit edit : change.edits()) {
      Map<Integer, FieldPath> sources = new HashMap<>();
      mapped.forEach((column, path) -> sources.put(column, change.withinRow(path)));
      sources.put(match(edit.path().step(0), false).column(), edit.path().first(1));
      sources.remove(NONE);
      sources.forEach(
          (column, source) -> {
            boolean resize = edit.kind() == DocumentEdit.Kind.RESIZE;
            if (edit.path().startsWith(source)
                && (resize || edit.path().length() > source.length())) {
              inside
                  .computeIfAbsent(column, unused -> new ArrayList<>())
                  .add(
                      new DocumentEdit(
                          edit.kind(), edit.path().withoutFirst(source.length()), edit.value()));
            } else if (source.startsWith(edit.path())) {
              replace(
                  change.record(), edit, source.withoutFirst(edit.path().length()), nodes, column);
            }
          });
    }
    return inside;
  }

  private static void replace(
      InputRecord record, DocumentEdit edit, FieldPath below, int[] nodes, int column) {
    if (edit.kind() == DocumentEdit.Kind.RESIZE
        && (!below.step(0).matches("\\d{1,9}") || Integer.parseInt(below.step(0)) < edit.value())) {
      return;
    }
    int node = edit.kind() == DocumentEdit.Kind.SET ? below.find(record, edit.value()) : NONE;
    nodes[column] = node != NONE ? node : record.add(NodeKind.NULL);
  }

  private void bindByName(InputRecord record, int row, FileFormat format, int[] nodes) {
    Arrays.fill(nodes, NONE);
    NameCache<Match> cache = format == FileFormat.CSV ? headings : fields;
    int place = 0;
    for (int field = record.firstChild(row); field != NONE; field = record.nextChild(row, field)) {
      Match match = cache.get(record, field, place++);
      int column = match.column();
      if (column != NONE
          && (nodes[column] == NONE || isBetter(record, field, match, nodes[column]))) {
        nodes[column] = field;
        matches[column] = match;
      }
    }
  }

  private boolean isBetter(InputRecord record, int field, Match match, int rival) {
    int order = match.fit().compareTo(matches[match.column()].fit());
    if (order == 0 && !record.name(field).equals(record.name(rival))) {
      throw RecordException.malformed(
          "The fields %s and %s both match the column %s: pick one with --map",
          record.name(rival), record.name(field), schema.columns().get(match.column()).name());
    }
    return order <= 0;
  }

  private Match match(String field, boolean loosely) {
    int column = schema.indexOf(field);
    Fit fit =
        column >= 0 && schema.columns().get(column).name().equals(field)
            ? Fit.EXACT
            : Fit.OTHER_CASE;
    if (column < 0 && loosely) {
      column = looseMatch(schema, field);
      fit = Fit.LOOSE;
    }
    if (column >= 0) {
      return mapped.containsKey(column) ? Match.NO_COLUMN : new Match(column, fit);
    }
    boolean used =
        mapped.values().stream()
            .anyMatch(
                path ->
                    IntStream.range(0, path.length())
                        .anyMatch(i -> path.step(i).equalsIgnoreCase(field)));
    if (!used && !Change.isMetadata(field)) {
      notices.say("Ignoring the field " + field + ", which matches no column of " + table + ".");
    }
    return Match.NO_COLUMN;
  }

  /** The one column that a heading names but for its spacing and punctuation, or NONE. */
  static int looseMatch(TableSchema schema, String heading) {
    String loose = Name.loose(heading);
    int[] alike =
        IntStream.range(0, schema.columns().size())
            .filter(column -> Name.loose(schema.columns().get(column).name()).equals(loose))
            .toArray();
    return alike.length == 1 && !loose.isEmpty() ? alike[0] : NONE;
  }
}
