package dev.tarn.server.postgres.catalog;

import dev.tarn.core.table.Names;
import dev.tarn.engine.Session;
import dev.tarn.engine.parse.Lexeme;
import dev.tarn.server.postgres.sql.Words;
import java.util.List;
import java.util.Set;

/** Rewrites what PostgreSQL's tools say about the server and its catalog into DuckDB's dialect. */
public final class Dialect {
  /** Text without any of these needs no second look, which keeps ordinary statements quick. */
  private static final List<String> SIGNS =
      List.of(
          "pg_",
          "information_schema",
          "version",
          "user",
          "current_s",
          "current_database",
          "current_catalog",
          "current_role",
          "set_config",
          "quote_",
          "regclass",
          "regtype",
          "jsonb",
          "oid",
          "'{",
          "format_type",
          "array_upper",
          "array_lower",
          "::name",
          "_privilege",
          "numeric",
          "decimal",
          "bytea");

  /** A constant such as the user's name must not end up in a stored definition. */
  private static final Set<String> LEFT_ALONE = Set.of("create", "alter", "drop", "show");

  private static final Set<String> ON_ROWS =
      Set.of("select", "from", "with", "insert", "upsert", "update", "delete", "explain");

  private final Viewer viewer;
  private final Session session;
  private final Assignment assignment;

  /** What {@code set_config} does. */
  public interface Assignment {
    void assign(String name, String value, boolean local);
  }

  public Dialect(Viewer viewer, Session session, Assignment assignment) {
    this.viewer = viewer;
    this.session = session;
    this.assignment = assignment;
  }

  /** The statement itself if nothing in it is PostgreSQL's alone. */
  public String translate(String sql) {
    String translated = translate(sql, assignment);
    return ON_ROWS.contains(Words.first(sql))
        ? BareConstants.typed(translated, session)
        : translated;
  }

  /** Like {@link #translate}, but no setting changes. */
  public String translateToDescribe(String sql) {
    return translate(sql, (name, value, local) -> {});
  }

  private String translate(String sql, Assignment effect) {
    String folded = Names.fold(sql);
    if (SIGNS.stream().noneMatch(folded::contains) || LEFT_ALONE.contains(Words.first(sql))) {
      return sql;
    }
    Lookups lookups = new Lookups(viewer, session);
    return new Rewriter(Lexeme.split(sql), new CatalogFunctions(viewer, lookups, effect), lookups)
        .rewrite();
  }
}
