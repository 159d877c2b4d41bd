package dev.tarn.server.postgres.catalog;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import dev.tarn.core.type.Values;
import dev.tarn.engine.Session;
import dev.tarn.engine.account.Role;
import dev.tarn.server.postgres.protocol.SqlState;
import dev.tarn.server.postgres.sql.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What stands in for each of PostgreSQL's functions on the server and its catalog. */
public final class CatalogFunctions {
  private static final int MOST_GROWTH = 16 << 20;
  private static final String NO_TEXT = "CAST(NULL AS VARCHAR)";
  private static final Pattern ARGUMENT = Pattern.compile("#(\\d)");
  private static final Pattern FORMAT_PART = Pattern.compile("%[sIL%]|[^%]+");
  private static final String IDENTIFIER =
      "list_transform([CAST(#1 AS VARCHAR)], lambda quoted_: CASE WHEN"
          + " regexp_full_match(quoted_, '[a-z_][a-z0-9_]*') AND NOT regexp_full_match(quoted_,"
          + " 'all|and|any|array|as|asc|both|case|cast|check|column|constraint|create|default|desc|distinct|do"
          + "|else|end|except|for|foreign|from|group|having|in|into|is|join|left|like|limit|not|null|offset|on"
          + "|only|or|order|primary|references|right|select|table|then|time|timestamp|to|union|unique|user|using"
          + "|when|where|window|with') THEN quoted_ ELSE '\"' || replace(quoted_, '\"', '\"\"') || '\"' END)[1]";
  private static final String LITERAL =
      "'''' || replace(CAST(#1 AS VARCHAR), '''', '''''') || ''''";

  /** {@code #n} is an argument. */
  private static final Map<String, String> TEMPLATES =
      Map.ofEntries(
          Map.entry("version", "'PostgreSQL 15.0 (Tarn)'"),
          Map.entry("current_database", "'tarn'"),
          Map.entry("quote_ident", IDENTIFIER),
          Map.entry("quote_literal", LITERAL),
          Map.entry("parse_ident", "string_split(replace(#1, '\"', ''), '.')"),
          Map.entry("array_lower", "CASE WHEN len(#1) > 0 THEN 1 END"),
          Map.entry("array_upper", "nullif(len(#1), 0)"),
          Map.entry("pg_get_expr", "CAST(#1 AS VARCHAR)"),
          Map.entry("pg_encoding_to_char", "'UTF8'"),
          Map.entry("pg_client_encoding", "'UTF8'"),
          Map.entry("pg_size_pretty", "format_bytes(#1)"),
          Map.entry("pg_backend_pid", "0"),
          Map.entry("pg_is_in_recovery", "false"),
          Map.entry("pg_relation_is_publishable", "false"),
          Map.entry("pg_indexes_size", "CAST(0 AS BIGINT)"),
          Map.entry("pg_partition_ancestors", "#1"),
          Map.entry("pg_advisory_unlock_all", NO_TEXT),
          Map.entry("pg_indexam_has_property", "true"),
          Map.entry(
              "_pg_expandarray", "unnest(list_transform(#1, lambda x_, n_: {'x': x_, 'n': n_}))"));

  /** These describe what Tarn does not have. */
  private static final Pattern NEVER_KNOWN =
      Pattern.compile(
          "(obj|col|shobj)_description|pg_tablespace_location|pg_get_(serial_sequence|partkeydef|ruledef"
              + "|triggerdef|statisticsobjdef\\w*|function\\w+|partition_constraintdef)");

  private final Viewer viewer;
  private final Lookups lookups;
  private final Assignment assignment;
  private long growth;

  /** What {@code set_config} does. */
  public interface Assignment {
    void assign(String name, String value, boolean local);
  }

  /** For one statement. */
  public CatalogFunctions(Viewer viewer, Session session, Assignment assignment) {
    this.viewer = viewer;
    this.lookups = new Lookups(viewer, session);
    this.assignment = assignment;
  }

  /** The value of a function that is written without brackets, if the word is one. */
  public Optional<String> keyword(String word) {
    return Optional.ofNullable(
            switch (word) {
              case "user", "current_user", "session_user", "current_role" ->
                  viewer.account().get().name();
              case "current_catalog" -> Listing.DATABASE;
              case "current_schema" -> viewer.schema().get();
              default -> null;
            })
        .map(Values::quote);
  }

  /** Empty if the function is DuckDB's to find. */
  public Optional<String> call(String name, List<String> arguments, boolean readsCatalog) {
    return substitute(name, arguments, readsCatalog).map(this::counted);
  }

  /** Empty unless the type is {@code regclass} or its like. */
  public Optional<String> cast(String operand, String type, boolean isColumn) {
    return lookups.cast(operand, type, isColumn).map(this::counted);
  }

  private String counted(String sql) {
    growth += sql.length();
    if (growth > MOST_GROWTH) {
      throw new TarnException(
          ErrorCode.LIMIT_EXCEEDED, "The statement calls too many of the catalog's functions");
    }
    return sql;
  }

  private Optional<String> substitute(String name, List<String> arguments, boolean readsCatalog) {
    String template = TEMPLATES.get(name);
    if (template != null) {
      return Optional.of(fill(template, name, arguments));
    }
    if (arguments.isEmpty()) {
      return name.equals("current_schema") ? keyword(name) : Optional.empty();
    }
    String first = arguments.get(0);
    String last = arguments.get(arguments.size() - 1);
    return Optional.ofNullable(
        switch (name) {
          case "current_setting" -> setting(constant(first, name), arguments.size() > 1);
          case "set_config" -> setConfig(arguments);
          case "current_schemas" -> schemas(first);
          case "format" -> readsCatalog ? format(arguments) : null;
          case "format_type" -> formatType(first, last);
          case "to_regclass" -> lookups.relationOid(first, false);
          case "to_regtype" -> Lookups.typeOid(first);
          case "pg_table_is_visible" -> lookups.isVisible(first);
          case "pg_get_userbyid" -> lookups.userName(first);
          case "pg_get_viewdef" -> lookups.viewDefinition(first);
          case "pg_get_constraintdef" -> lookups.constraintDefinition(first);
          case "pg_get_indexdef" ->
              lookups.indexDefinition(first, arguments.size() > 1 ? arguments.get(1) : "0");
          case "pg_table_size", "pg_relation_size", "pg_total_relation_size" -> lookups.size(first);
          case "pg_database_size" -> lookups.totalSize();
          default -> {
            if (name.startsWith("has_") && name.endsWith("_privilege")) {
              yield privilege(last);
            }
            yield NEVER_KNOWN.matcher(name).matches() ? NO_TEXT : null;
          }
        });
  }

  private String setting(String name, boolean mayBeMissing) {
    String value = viewer.settings().get().get(Names.fold(name));
    if (value == null && !mayBeMissing) {
      throw SqlState.NO_SUCH_SETTING.failure("There is no setting %s: SHOW ALL lists them", name);
    }
    return value == null ? NO_TEXT : Values.quote(value);
  }

  private String setConfig(List<String> arguments) {
    if (arguments.size() != 3) {
      throw new TarnException(ErrorCode.INVALID_QUERY, "Call set_config(name, value, is_local)");
    }
    Optional<String> name = Words.stringIn(arguments.get(0));
    Optional<String> value = Words.stringIn(arguments.get(1));
    if (name.isPresent() && value.isPresent()) {
      assignment.assign(
          name.get(), value.get(), Names.fold(arguments.get(2)).matches("(?s).*(true|'t').*"));
    } else if (!isDescribed(arguments.get(0)) && !isDescribed(arguments.get(1))) {
      throw needsConstants("set_config");
    }
    return "CAST(" + arguments.get(1) + " AS VARCHAR)";
  }

  private String schemas(String withImplicit) {
    String own = Values.quote(viewer.schema().get());
    return "CASE WHEN " + withImplicit + " THEN ['pg_catalog', " + own + "] ELSE [" + own + "] END";
  }

  private String privilege(String wanted) {
    return viewer.account().get().role().includes(Role.WRITER)
        ? "true"
        : "regexp_matches(lower(" + wanted + "), 'select|usage|connect|execute')";
  }

  private static String formatType(String oid, String modifier) {
    return fill(
        "CASE WHEN #1 IN (1700, 1231) AND #2 >= 4 THEN 'numeric(' || ((#2 - 4) >> 16) || ',' || ((#2 - 4) & 65535)"
            + " || if(#1 = 1700, ')', ')[]') ELSE #3 END",
        "format_type",
        List.of(
            "CAST(" + oid + " AS BIGINT)",
            "CAST(" + modifier + " AS INTEGER)",
            Lookups.typeName(oid)));
  }

  /** DuckDB has a {@code format} of its own, with braces. */
  private static @Nullable String format(List<String> arguments) {
    String pattern = Words.stringIn(arguments.get(0)).orElse("");
    if (!pattern.contains("%")) {
      return null;
    }
    StringJoiner parts = new StringJoiner(", ", "concat(", ")");
    int used = 0;
    for (Matcher part = FORMAT_PART.matcher(pattern); part.find(); ) {
      String template = Map.of("%s", "#1", "%I", IDENTIFIER, "%L", LITERAL).get(part.group());
      parts.add(
          template == null
              ? Values.quote(part.group().replace("%%", "%"))
              : fill(
                  template,
                  "format",
                  arguments.subList(Math.min(++used, arguments.size()), arguments.size())));
    }
    return parts.toString();
  }

  private static String fill(String template, String function, List<String> arguments) {
    return ARGUMENT
        .matcher(template)
        .replaceAll(
            place -> {
              int index = Integer.parseInt(place.group(1)) - 1;
              if (index >= arguments.size()) {
                throw new TarnException(
                    ErrorCode.INVALID_QUERY, "%s() lacks an argument", function);
              }
              return Matcher.quoteReplacement("(" + arguments.get(index) + ")");
            });
  }

  private static String constant(String argument, String function) {
    return Words.stringIn(argument)
        .or(() -> isDescribed(argument) ? Optional.of("timezone") : Optional.empty())
        .orElseThrow(() -> needsConstants(function));
  }

  /** Whether this is what stands for a parameter while a statement is described. */
  private static boolean isDescribed(String argument) {
    return argument.strip().matches("\\$\\d+|NULL|\\(CAST\\(NULL AS \\w+\\)\\)");
  }

  private static TarnException needsConstants(String function) {
    return new TarnException(ErrorCode.NOT_SUPPORTED, "%s() takes only constants here", function);
  }
}
