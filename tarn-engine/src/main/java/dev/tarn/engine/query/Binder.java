package dev.tarn.engine.query;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.scan.Changes;
import dev.tarn.core.store.PlainView;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.duckdb.syntax.QueryTree;
import dev.tarn.duckdb.syntax.Sandbox;
import dev.tarn.duckdb.syntax.Source;
import dev.tarn.duckdb.syntax.SqlParser;
import dev.tarn.engine.materialized.View;
import dev.tarn.engine.materialized.ViewCatalog;
import dev.tarn.engine.query.Binding.Computed;
import dev.tarn.engine.query.Binding.Derived;
import dev.tarn.engine.query.Binding.Scanned;
import dev.tarn.engine.relation.Snapshot;
import dev.tarn.engine.relation.SystemTables;
import dev.tarn.engine.relation.TableRelation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Finds out what each name in one query stands for. */
final class Binder {
  /** Holds the names that Tarn makes up for a query. */
  static final String INTERNAL_SCHEMA = "_tarn";

  private static final Set<String> DUCKDB_DATABASES = Set.of("memory", "system", "temp");

  private final Snapshot snapshot;
  private final SqlParser parser;
  private final ViewCatalog views;
  private final SystemTables systemTables;
  private final History history;
  private final Function<Table, Predicate<Column>> visibleColumns;
  private final Map<TableName, Binding> bindings = new HashMap<>();
  private final Set<TableName> beingBound = new HashSet<>();
  private final Reads reads = Reads.none();
  private final boolean sandboxed;
  private boolean hasUnboundNames;

  /** A query whose names all have bindings, or are DuckDB's own. */
  record Bound(QueryTree tree, Set<TableName> names) {}

  Binder(
      Snapshot snapshot,
      SqlParser parser,
      ViewCatalog views,
      SystemTables systemTables,
      History history,
      Function<Table, Predicate<Column>> visibleColumns,
      boolean sandboxed) {
    this.sandboxed = sandboxed;
    this.snapshot = snapshot;
    this.parser = parser;
    this.views = views;
    this.systemTables = systemTables;
    this.history = history;
    this.visibleColumns = visibleColumns;
  }

  /** Parses what a user wrote. Empty for a PIVOT that has no tree, where one may run unchecked. */
  Optional<QueryTree> parse(String sql) {
    return sandboxed ? Optional.of(tree(sql)) : parser.parse(sql);
  }

  private QueryTree tree(String sql) {
    if (sandboxed && sql.indexOf(0) >= 0) {
      throw new TarnException(ErrorCode.SYNTAX_ERROR, "A query cannot hold the character U+0000");
    }
    QueryTree tree = parser.tree(sql);
    if (sandboxed) {
      Sandbox.check(tree);
    }
    return tree;
  }

  Reads reads() {
    return reads;
  }

  /** Whether any name was left for DuckDB to find, or to report as missing. */
  boolean hasUnboundNames() {
    return hasUnboundNames;
  }

  /** The tree comes back unchanged unless it reads the past, changes or system columns. */
  Bound bind(QueryTree tree, String schema) {
    return bind(tree, schema, false);
  }

  /** Binds a name, and says whether it is one of Tarn's. */
  boolean bind(TableName name) {
    if (bindings.containsKey(name)) {
      return true;
    }
    if (!beingBound.add(name)) {
      throw new TarnException(
          ErrorCode.INVALID_VIEW, "View %s reads itself: replace or drop it", name);
    }
    Optional<Binding> binding =
        name.schema().equals(SystemTables.SCHEMA)
            ? systemTables.read(name).map(contents -> systemTable(name, contents))
            : snapshot
                .table(name)
                .map(this::table)
                .or(() -> snapshot.plainView(name).map(this::plainView));
    beingBound.remove(name);
    binding.ifPresent(this::add);
    return binding.isPresent();
  }

  Binding binding(TableName name) {
    return requireNonNull(bindings.get(name));
  }

  void add(Binding binding) {
    bindings.put(binding.name(), binding);
  }

  /** The bindings of these names and of all that they read, each after those that it reads. */
  List<Binding> closure(Set<TableName> names, Map<TableName, Binding> replaced) {
    Map<TableName, Binding> ordered = new LinkedHashMap<>();
    for (TableName name : names) {
      Binding binding = replaced.getOrDefault(name, binding(name));
      if (binding instanceof Derived derived) {
        closure(derived.reads(), replaced).forEach(read -> ordered.putIfAbsent(read.name(), read));
      }
      ordered.putIfAbsent(name, binding);
    }
    return List.copyOf(ordered.values());
  }

  private Bound bind(QueryTree tree, String schema, boolean qualify) {
    reads.trees().add(tree);
    Function<List<String>, Optional<Table>> tables =
        path -> nameOf(path, schema).flatMap(snapshot::table);
    Function<Table, List<Column>> mentioned =
        table ->
            snapshot.version(table).systemColumns().stream()
                .filter(column -> tree.mentions(column.name()))
                .toList();
    Set<TableName> names = new LinkedHashSet<>();
    QueryTree redirected =
        tree.hideFromStars(
                path ->
                    tables.apply(path).map(mentioned).orElse(List.of()).stream()
                        .map(Column::name)
                        .toList())
            .redirect(
                source -> {
                  boolean bare =
                      !qualify
                          && source instanceof Source.Current current
                          && current.path().size() == 1;
                  Optional<TableName> target =
                      target(source, schema, mentioned)
                          .map(name -> bare ? name : unambiguous(name));
                  target.ifPresent(names::add);
                  return target.filter(name -> qualify || !isNamedBy(name, source, schema));
                });
    return new Bound(redirected, names);
  }

  /**
   * DuckDB refuses a schema that is named like one of its databases, so this gives another name.
   */
  private TableName unambiguous(TableName name) {
    if (!DUCKDB_DATABASES.contains(name.schema())) {
      return name;
    }
    TableName other = nextInternalName();
    if (binding(name) instanceof Scanned table) {
      add(new Scanned(other, table.label(), table.version(), table.columns(), table.wrap()));
    } else {
      Derived view = (Derived) binding(name);
      add(new Derived(other, view.columnNames(), view.sql(), view.reads()));
    }
    return other;
  }

  private static boolean isNamedBy(TableName name, Source source, String schema) {
    return source instanceof Source.Current current
        && Snapshot.nameOf(current.path(), schema).equals(Optional.of(name));
  }

  private Optional<TableName> target(
      Source source, String schema, Function<Table, List<Column>> mentioned) {
    if (source instanceof Source.Past past) {
      reads.others().add("a past version");
      Table table = historyOf(past.path(), schema);
      return Optional.of(
          internal(table, history.at(table, past.unit(), past.moment()), mentioned.apply(table)));
    }
    if (source instanceof Source.Function function) {
      reads.others().add(function.name() + "()");
      return function.name().equals("changes")
          ? Optional.of(changes(function.arguments().get(), schema))
          : Optional.empty();
    }
    List<String> path = ((Source.Current) source).path();
    TableName name = find(path, schema).orElse(null);
    if (name == null) {
      refuseUnknown(path);
      reads.others().add(String.join(".", path));
      hasUnboundNames = true;
      return Optional.empty();
    }
    Table table = bindings.get(name) instanceof Scanned ? snapshot.table(name).orElse(null) : null;
    if (table == null || mentioned.apply(table).isEmpty()) {
      return Optional.of(name);
    }
    return Optional.of(internal(table, snapshot.version(table), mentioned.apply(table)));
  }

  private Optional<TableName> find(List<String> path, String schema) {
    TableName name = nameOf(path, schema).orElse(null);
    if (name == null || bind(name)) {
      return Optional.ofNullable(name);
    }
    // As in PostgreSQL, the catalog's tables need no schema.
    boolean implicit = path.size() == 1 && name.name().startsWith("pg_");
    return inCatalog(implicit ? new TableName(SystemTables.PG_CATALOG, name.name()) : name);
  }

  /** DuckDB keeps these schemas' names for itself, so their tables go under others. */
  private Optional<TableName> inCatalog(TableName name) {
    TableName internal = new TableName(INTERNAL_SCHEMA, name.schema() + "_" + name.name());
    if (SystemTables.CATALOG_SCHEMAS.contains(name.schema()) && !bindings.containsKey(internal)) {
      systemTables.read(name).ifPresent(contents -> add(systemTable(internal, contents)));
    }
    return Optional.of(internal).filter(bindings::containsKey);
  }

  private static Optional<TableName> nameOf(List<String> path, String schema) {
    boolean withDatabase = path.size() == 3 && Names.same(path.get(0), TableName.DATABASE);
    return Snapshot.nameOf(withDatabase ? path.subList(1, 3) : path, schema);
  }

  /** DuckDB would look for the name among its own tables, and then among files. */
  private void refuseUnknown(List<String> path) {
    String written = String.join(".", path);
    // DuckDB's would list just the tables of recent queries, and its own scratch tables.
    if (path.size() > 1
        && SystemTables.CATALOG_SCHEMAS.contains(Names.fold(path.get(path.size() - 2)))) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED,
          "There is no %s: sys.tables and sys.columns describe the tables",
          written);
    }
    if (sandboxed && path.get(path.size() - 1).matches("(?s).*[./\\\\].*")) {
      throw Sandbox.refusal("read the file " + written);
    }
    if (sandboxed) {
      throw new TarnException(
          ErrorCode.TABLE_NOT_FOUND,
          "There is no table or view %s: SHOW TABLES lists those that exist",
          written);
    }
  }

  private Binding table(Table table) {
    reads.tables().add(table);
    TableVersion version = snapshot.version(table);
    View view = views.of(table).orElse(null);
    if (view == null) {
      List<Column> columns =
          version.definition().schema().columns().stream()
              .filter(visibleColumns.apply(table))
              .toList();
      return new Scanned(table.name(), table.name(), version, columns, UnaryOperator.identity());
    }
    TableName stored = internal(table, version, List.of());
    String sql = view.read(stored.quoted());
    // Even a view without groups has no row before its first refresh.
    boolean loaded = views.open(snapshot, view).progress().isPresent();
    return new Derived(
        table.name(), List.of(), loaded ? sql : "FROM (" + sql + ") LIMIT 0", Set.of(stored));
  }

  private Binding plainView(PlainView view) {
    reads.plainViews().add(view);
    Bound body = bind(tree(view.sql()), view.defaultSchema(), true);
    return new Derived(view.name(), view.columnNames(), body.tree.sql(), body.names);
  }

  private Binding systemTable(TableName name, SystemTables.Contents contents) {
    reads.others().add(name.toString());
    return new Computed(
        name,
        TableRelation.resultColumns(contents.columns()),
        () -> snapshot.select(SystemRows.scan(contents), contents.columns()));
  }

  private TableName changes(List<String> arguments, String schema) {
    if (arguments.size() < 2 || arguments.size() > 3) {
      throw new TarnException(
          ErrorCode.INVALID_QUERY, "Call changes('table', from_version [, to_version])");
    }
    Table table = historyOf(history.path(arguments.get(0)), schema);
    TableVersion to =
        arguments.size() == 2
            ? snapshot.version(table)
            : history.open(table, history.number(arguments.get(2)));
    Changes changes = history.changes(table, history.number(arguments.get(1)), to);
    TableSchema columns = to.definition().schema();
    TableName name = nextInternalName();
    add(
        new Computed(
            name, ChangeFeed.columns(columns), () -> ChangeFeed.rows(snapshot, columns, changes)));
    return name;
  }

  private Table historyOf(List<String> path, String schema) {
    return nameOf(path, schema)
        .flatMap(snapshot::table)
        .filter(table -> views.of(table).isEmpty())
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.TABLE_NOT_FOUND,
                    "%s is not a table, and only tables have versions",
                    String.join(".", path)));
  }

  private TableName internal(Table table, TableVersion version, List<Column> systemColumns) {
    TableName name = nextInternalName();
    List<Column> columns =
        Stream.concat(version.definition().schema().columns().stream(), systemColumns.stream())
            .toList();
    add(new Scanned(name, table.name(), version, columns, UnaryOperator.identity()));
    return name;
  }

  private TableName nextInternalName() {
    return new TableName(INTERNAL_SCHEMA, "rows_" + bindings.size());
  }
}
