package dev.tarn.server.postgres.dialect;

import dev.tarn.core.table.Names;
import dev.tarn.engine.Session;
import dev.tarn.server.postgres.catalog.CatalogFunctions;
import dev.tarn.server.postgres.catalog.CatalogFunctions.Assignment;
import dev.tarn.server.postgres.catalog.Viewer;
import dev.tarn.server.postgres.sql.Words;
import java.util.List;
import java.util.Optional;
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
          "bytea",
          "'\\x");

  private static final Set<String> DEFINITIONS = Set.of("create", "alter");

  /** What is prepared is translated when it is executed, with its values in it. */
  private static final Set<String> LEFT_ALONE = Set.of("drop", "show", "prepare");

  private static final Set<String> QUERY_STARTS = Set.of("select", "from", "with", "values", "(");

  private final Viewer viewer;
  private final Session session;
  private final Assignment assignment;

  public Dialect(Viewer viewer, Session session, Assignment assignment) {
    this.viewer = viewer;
    this.session = session;
    this.assignment = assignment;
  }

  /** The statement itself if nothing in it is PostgreSQL's alone. */
  public String translate(String sql) {
    String translated = translate(sql, assignment);
    String first = Words.first(translated);
    if (LEFT_ALONE.contains(first) || !BareConstants.mayBeIn(translated)) {
      return translated;
    }
    int query = DEFINITIONS.contains(first) ? queryStart(translated) : 0;
    return query < 0
        ? translated
        : translated.substring(0, query)
            + BareConstants.typed(translated.substring(query), session);
  }

  /** Like {@link #translate}, but no setting changes. */
  public String translateToDescribe(String sql) {
    return translate(sql, (name, value, local) -> {});
  }

  /** For a statement whose parameters are still in it. */
  public String translateTemplate(String sql) {
    return rewrite(sql, (name, value, local) -> {});
  }

  private String translate(String sql, Assignment effect) {
    String rewritten = rewrite(sql, effect);
    String first = Words.first(sql);
    boolean executes =
        first.equals("execute")
            || (first.equals("explain") && new Words(sql).take("explain", "execute"));
    return executes ? rewrite(session.expand(rewritten), effect) : rewritten;
  }

  private String rewrite(String sql, Assignment effect) {
    String folded = Names.fold(sql);
    if (SIGNS.stream().noneMatch(folded::contains) || LEFT_ALONE.contains(Words.first(sql))) {
      return sql;
    }
    // A constant such as the user's name must not end up in a stored definition.
    Optional<CatalogFunctions> catalog =
        DEFINITIONS.contains(Words.first(sql))
            ? Optional.empty()
            : Optional.of(new CatalogFunctions(viewer, session, effect));
    return new Rewriter(sql, catalog).rewrite();
  }

  /** Where the query of a {@code CREATE ... AS} starts, or -1. */
  private static int queryStart(String definition) {
    Words words = new Words(definition);
    while (!words.atEnd()) {
      if (!words.take("as")) {
        words.skip();
      } else if (QUERY_STARTS.stream().anyMatch(words::at)) {
        return definition.length() - words.rest().length();
      }
    }
    return -1;
  }
}
