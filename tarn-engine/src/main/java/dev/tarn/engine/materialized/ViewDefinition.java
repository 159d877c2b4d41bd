package dev.tarn.engine.materialized;

import dev.tarn.core.store.PlainView;
import dev.tarn.core.store.Table;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.Storage;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.DuckTypes;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.engine.block.BlockCatalog;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is fixed when an analytical view is created. It is a property of the view's table, so the
 * names of these components are a stored format.
 *
 * @param statement the CREATE statement, for showing
 * @param schema where the query's unqualified names are looked up
 * @param timeZone the zone in which the query is always computed
 * @param zoneDependent whether another zone could give other rows
 * @param bases what the query reads, as it was then; later columns do not widen a star
 * @param keyToCheck the outputs of the declared key, where only the data can show that it
 *     identifies a row
 * @param layout what each stored column means; null if the view stores its finished result instead
 * @param fullRefreshReason why the view cannot follow changes, or null if it can
 */
public record ViewDefinition(
    String statement,
    String query,
    String schema,
    String timeZone,
    boolean zoneDependent,
    Storage storage,
    RefreshMode refreshMode,
    @Nullable String sequenceColumn,
    long stepSize,
    List<Output> outputs,
    List<Base> bases,
    List<Inlined> plainViews,
    List<Integer> keyToCheck,
    @Nullable String layout,
    @Nullable String fullRefreshReason) {
  /** The query's text. A table that has this property holds a view. */
  public static final String QUERY_PROPERTY = "tarn.view.query";

  private static final String PROPERTY = "tarn.view.definition";

  /** The values of {@code refresh.mode}. */
  public enum RefreshMode {
    CHANGES,
    SEQUENCE,
    FULL
  }

  /** A column of the view. */
  public record Output(String name, String type) {}

  /** A table or analytical view that the query reads. */
  public record Base(String schema, String name, String id, List<BaseColumn> columns) {
    public TableName tableName() {
      return new TableName(schema, name);
    }

    public boolean uses(String column) {
      return columns.stream().anyMatch(known -> known.used() && Names.same(known.name(), column));
    }
  }

  /** A column of a base. Only a change to one that is used makes the view invalid. */
  public record BaseColumn(int id, String name, String type, boolean used) {
    public boolean isStill(Column column) {
      return column.id() == id
          && Names.same(column.name(), name)
          && DuckTypes.name(column.type()).equals(type);
    }
  }

  /** A plain view that the query reads. */
  public record Inlined(
      String schema, String name, String sql, String defaultSchema, List<String> columnNames) {
    public static Inlined of(PlainView view) {
      return new Inlined(
          view.name().schema(),
          view.name().name(),
          view.sql(),
          view.defaultSchema(),
          view.columnNames());
    }

    public PlainView plainView() {
      return new PlainView(new TableName(schema, name), sql, defaultSchema, columnNames);
    }
  }

  public static boolean isView(Table table) {
    return table.definition().properties().containsKey(QUERY_PROPERTY);
  }

  static ViewDefinition of(Table table) {
    return StoredJson.read(
        table.definition().properties().getOrDefault(PROPERTY, ""),
        ViewDefinition.class,
        table.name());
  }

  public Map<String, String> properties() {
    return Map.of(QUERY_PROPERTY, query, PROPERTY, StoredJson.write(this));
  }

  public List<ResultColumn> columns() {
    return outputs.stream().map(output -> new ResultColumn(output.name(), output.type())).toList();
  }

  public Optional<Base> base(TableName name) {
    return bases.stream().filter(base -> base.tableName().equals(name)).findAny();
  }

  /** Whether the query names this table or view, itself or through plain views. */
  public boolean reads(TableName name) {
    return base(name).isPresent()
        || plainViews.stream().anyMatch(view -> view.plainView().name().equals(name));
  }

  /**
   * The names as they were when the view was created, which give its query the same plan for ever.
   */
  BlockCatalog catalog() {
    return new BlockCatalog() {
      @Override
      public Optional<List<ResultColumn>> columns(TableName name) {
        return base(name)
            .map(
                base ->
                    base.columns().stream()
                        .map(c -> new ResultColumn(c.name(), c.type()))
                        .toList());
      }

      @Override
      public Optional<PlainView> plainView(TableName name) {
        return plainViews.stream()
            .map(Inlined::plainView)
            .filter(view -> view.name().equals(name))
            .findAny();
      }
    };
  }
}
