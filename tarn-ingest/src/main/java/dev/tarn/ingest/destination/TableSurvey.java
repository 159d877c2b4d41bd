package dev.tarn.ingest.destination;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType;
import dev.tarn.ingest.changelog.Action;
import dev.tarn.ingest.changelog.Change;
import dev.tarn.ingest.changelog.DocumentEdit;
import dev.tarn.ingest.convert.ColumnSurvey;
import dev.tarn.ingest.option.FileFormat;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.option.Sign;
import dev.tarn.ingest.record.FieldPath;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.Name;
import dev.tarn.ingest.record.NameCache;
import dev.tarn.ingest.record.NodeKind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sees every change for one table, and works out the columns that they need. */
final class TableSurvey {
  private static final int MAX_COLUMNS = 10_000;

  private final TableName name;
  private final @Nullable TableSchema stored;
  private final IngestOptions options;
  private final Map<String, Field> fields = new LinkedHashMap<>();
  private List<String> loggedKey = List.of();
  private @Nullable Origin origin;
  private NameCache<Optional<Field>> cache = new NameCache<>(unused -> Optional.empty());
  private boolean sawRow;
  private boolean sawUntypedDebezium;

  /** A field is open if its column is new or could be widened. */
  private record Field(String name, ColumnSurvey values, boolean open) {}

  TableSurvey(TableName name, @Nullable TableSchema stored, IngestOptions options) {
    this.name = name;
    this.stored = stored;
    this.options = options;
  }

  void add(Change change, Origin from) {
    if (change.action() == Action.TRUNCATE || (change.action().deletes() && sawRow)) {
      return;
    }
    InputRecord record = change.record();
    if (!from.equals(origin)) {
      origin = from;
      cache = new NameCache<>(field -> fieldFor(field, change, from.format()));
    }
    sawRow |= !change.action().deletes();
    if (loggedKey.isEmpty() && stored == null) {
      loggedKey =
          change.keyFields().stream()
              .map(field -> mappedColumn(change, field).orElse(field))
              .toList();
    }
    int row = change.row();
    int place = 0;
    for (int node = record.firstChild(row);
        node != InputRecord.NONE;
        node = record.nextChild(row, node)) {
      Optional<Field> field = cache.get(record, node, place++);
      if (field.isPresent()) {
        add(field.get(), change, node, from);
      }
    }
    options
        .mappings()
        .forEach(
            (column, path) -> {
              int node = FieldMapping.findMapped(change, path);
              if (node != InputRecord.NONE) {
                add(field(column), change, node, from);
              }
            });
    for (DocumentEdit edit : change.edits()) {
      if (edit.path().length() > 1 && edit.kind() == DocumentEdit.Kind.SET) {
        fieldFor(edit.path().step(0), change, from.format())
            .ifPresent(field -> addNested(field, edit, change, from));
      }
    }
  }

  boolean isEmpty() {
    return fields.isEmpty();
  }

  /** Whether Debezium's decimals and times came without the schema that tells them apart. */
  boolean sawUntypedDebezium() {
    return sawUntypedDebezium;
  }

  /** Why some columns are text although they start with numbers or times. */
  List<String> misfits() {
    return fields.values().stream()
        .flatMap(
            field ->
                field
                    .values()
                    .firstMisfit()
                    .map(
                        value ->
                            field.name() + " is STRING because of values such as " + value + ".")
                    .stream())
        .toList();
  }

  TableDefinition newDefinition() {
    List<String> key =
        options.primaryKey(name).orElse(loggedKey).stream().map(this::keyColumn).toList();
    List<Column> columns = new ArrayList<>();
    for (Field field : fields.values()) {
      boolean inKey = key.contains(field.name());
      columns.add(new Column(columns.size() + 1, field.name(), type(field, inKey), !inKey, null));
    }
    return TableDefinition.of(
        new TableSchema(columns, key),
        GuessedSigns.property(
            fields.values().stream().filter(this::hasUnknownSign).map(Field::name).toList()));
  }

  List<Alteration> alterations(TableDefinition definition) {
    TableSchema schema = definition.schema();
    Set<String> guessed = GuessedSigns.of(definition);
    List<Alteration> alterations = new ArrayList<>();
    for (Field field : fields.values()) {
      Optional<Column> column = schema.find(field.name());
      if (column.isPresent()) {
        field
            .values()
            .widening(column.get().type())
            .ifPresent(
                type -> alterations.add(new Alteration.WidenColumn(column.get().name(), type)));
      } else if (!field.values().isBlank()) {
        alterations.add(new Alteration.AddColumn(field.name(), type(field, false), true, null));
        if (hasUnknownSign(field) && guessed.add(Names.fold(field.name()))) {
          // Before the column, so that a crash cannot leave it trusted.
          alterations.add(
              alterations.size() - 1, new Alteration.SetProperties(GuessedSigns.property(guessed)));
        }
      }
    }
    return alterations;
  }

  private DataType type(Field field, boolean inKey) {
    boolean unsigned =
        field.values().mayBeUnsigned()
            && options.sign(field.name()).equals(Optional.of(Sign.UNSIGNED));
    return unsigned ? DataType.decimal(20, 0) : field.values().type(inKey);
  }

  private boolean hasUnknownSign(Field field) {
    return field.values().mayBeUnsigned() && options.sign(field.name()).isEmpty();
  }

  private void add(Field field, Change change, int node, Origin from) {
    InputRecord record = change.record();
    if (from.format() == FileFormat.CSV && record.is(node, NodeKind.NULL)) {
      field.values().addEmptyCell();
      return;
    }
    sawUntypedDebezium |= change.convention().isDebezium() && record.declaredType(node) == null;
    if (field.open()) {
      field.values().add(record, node, change.convention(), from.spellings());
    }
  }

  private static void addNested(Field field, DocumentEdit edit, Change change, Origin from) {
    if (edit.path().length() == 2 && edit.path().step(1).matches("\\d+")) {
      field.values().addItem(change.record(), edit.value(), change.convention(), from.spellings());
    } else {
      field.values().addNested();
    }
  }

  /** Empty for a field that gets no column by its own name. */
  private Optional<Field> fieldFor(String field, Change change, FileFormat format) {
    boolean taken =
        options.mappings().keySet().stream().anyMatch(column -> Names.same(column, field));
    if (taken
        || field.isEmpty()
        || Change.isMetadata(field)
        || mappedColumn(change, field).isPresent()) {
      return Optional.empty();
    }
    if (format == FileFormat.CSV && !knownColumns().anyMatch(column -> Names.same(column, field))) {
      List<String> alike =
          knownColumns()
              .distinct()
              .filter(
                  column ->
                      Name.loose(column).equals(Name.loose(field)) && !Name.loose(field).isEmpty())
              .filter(
                  column ->
                      FieldPath.of(List.of(column)).find(change.record(), change.row())
                          == InputRecord.NONE)
              .toList();
      if (alike.size() == 1) {
        return Optional.of(field(alike.get(0)));
      }
    }
    return Optional.of(field(field));
  }

  private Stream<String> knownColumns() {
    return Stream.concat(
        stored == null ? Stream.empty() : stored.columns().stream().map(Column::name),
        fields.values().stream().map(Field::name));
  }

  private Optional<String> mappedColumn(Change change, String field) {
    return options.mappings().entrySet().stream()
        .filter(
            mapping ->
                change.withinRow(mapping.getValue()).toString().equalsIgnoreCase("/" + field))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  private Field field(String column) {
    if (fields.size() > MAX_COLUMNS) {
      throw new TarnException(
          ErrorCode.INVALID_INPUT,
          "The records for %s have more than %d different fields, such as %s: create the table with the columns that you want",
          name,
          MAX_COLUMNS,
          column);
    }
    Optional<Column> known = stored == null ? Optional.empty() : stored.find(column);
    return fields.computeIfAbsent(
        Names.fold(column),
        folded ->
            new Field(
                known.map(Column::name).orElse(column),
                new ColumnSurvey(),
                known.isEmpty() || ColumnSurvey.canWiden(known.get().type())));
  }

  private String keyColumn(String wanted) {
    Field exact = fields.get(Names.fold(wanted));
    return exact != null
        ? exact.name()
        : knownColumns()
            .filter(column -> Name.loose(column).equals(Name.loose(wanted)))
            .findFirst()
            .orElseThrow(
                () ->
                    new TarnException(
                        ErrorCode.COLUMN_NOT_FOUND,
                        "The key of %s cannot be %s: the records have the fields %s",
                        name,
                        wanted,
                        knownColumns().collect(joining(", "))));
  }
}
