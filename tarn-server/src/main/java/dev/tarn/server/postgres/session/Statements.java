package dev.tarn.server.postgres.session;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import dev.tarn.engine.access.Command;
import dev.tarn.engine.parse.SourceText;
import dev.tarn.engine.parse.StatementSplitter;
import dev.tarn.engine.parse.Template;
import dev.tarn.server.postgres.copy.CopyIn;
import dev.tarn.server.postgres.copy.CopyOut;
import dev.tarn.server.postgres.copy.CopyStatement;
import dev.tarn.server.postgres.dialect.Dialect;
import dev.tarn.server.postgres.protocol.Replies;
import dev.tarn.server.postgres.sql.Words;
import dev.tarn.server.postgres.type.WireType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs a client's statements: its own kinds here, and all others in the engine. */
final class Statements {
  private static final Set<String> WITHOUT_ROWS =
      Set.of("", "insert", "upsert", "update", "delete");
  private static final Set<String> CURSOR_WORDS =
      Set.of("copy", "declare", "fetch", "move", "close");

  private final Session session;
  private final Dialect dialect;
  private final SessionStatements own;
  private final Transaction transaction;
  private final Cursors cursors;
  private final CopyIn copyIn;
  private final Replies replies;
  private final Counts counts;

  Statements(
      Session session,
      Dialect dialect,
      SessionStatements own,
      Transaction transaction,
      Portals portals,
      CopyIn copyIn,
      Replies replies,
      Counts counts) {
    this.session = session;
    this.dialect = dialect;
    this.own = own;
    this.transaction = transaction;
    this.cursors = new Cursors(session, portals, transaction, this::query);
    this.copyIn = copyIn;
    this.replies = replies;
    this.counts = counts;
  }

  /** Most texts are one plain statement, and need no lexer to tell. */
  static List<SourceText> split(String script) {
    boolean single =
        !script.isEmpty() && Character.isLetter(script.charAt(0)) && script.indexOf(';') < 0;
    return single ? List.of(SourceText.of(script)) : StatementSplitter.split(script);
  }

  Answer run(SourceText source) {
    counts.statements().increment();
    String sql = source.text();
    String first = Words.first(sql);
    if (Transaction.FIRST_WORDS.contains(first)) {
      return transaction.run(new Words(sql));
    }
    transaction.requireUsable();
    if (first.equals("copy")) {
      return copy(sql);
    }
    if (CURSOR_WORDS.contains(first)) {
      return cursors.run(new Words(sql));
    }
    Optional<Answer> answer =
        SessionStatements.FIRST_WORDS.contains(first) ? own.run(new Words(sql)) : Optional.empty();
    return answer.orElseGet(() -> Answer.of(inEngine(source)));
  }

  boolean returnsRows(String sql) {
    String first = Words.first(sql);
    if (first.equals("select") || first.equals("show") || first.equals("fetch")) {
      return true;
    }
    return !sql.isEmpty()
        && !isOwn(first)
        && (first.isEmpty() || !WITHOUT_ROWS.contains(first))
        && session.command(sql).effect() == Command.Effect.RETURNS_ROWS;
  }

  /** The columns that a statement would return. */
  List<ResultColumn> describe(String sql) {
    if (!returnsRows(sql)) {
      return List.of();
    }
    String first = Words.first(sql);
    if (first.equals("fetch")) {
      return cursors.describe(new Words(sql));
    }
    Optional<Answer> shown = first.equals("show") ? own.run(new Words(sql)) : Optional.empty();
    return shown
        .map(answer -> requireNonNull(answer.rows()).columns())
        .orElseGet(() -> session.describe(dialect.translateToDescribe(sql)));
  }

  /** DuckDB's name for each parameter's type, or null. */
  List<@Nullable String> parameterTypes(Template template, List<@Nullable WireType> declared) {
    List<@Nullable String> names = new ArrayList<>();
    declared.forEach(type -> names.add(type == null ? null : type.duckName()));
    String sql = template.fill(number -> "$" + number);
    String first = Words.first(sql);
    if (first.equals("declare")) {
      sql = Cursors.queryOf(new Words(sql));
    } else if (sql.isEmpty() || isOwn(first) || first.equals("create") || first.equals("alter")) {
      return names;
    }
    return session.parameterTypes(Template.of(dialect.translateTemplate(sql)), names);
  }

  private static boolean isOwn(String first) {
    return Transaction.FIRST_WORDS.contains(first)
        || CURSOR_WORDS.contains(first)
        || SessionStatements.FIRST_WORDS.contains(first);
  }

  private Result inEngine(SourceText source) {
    String translated = dialect.translate(source.text());
    Result result =
        session.execute(new SourceText(translated, source.line(), source.column()), source.text());
    if (result.changedWarehouse()) {
      transaction.noteWrite();
    }
    return result;
  }

  private Result query(String sql) {
    if (session.command(sql).effect() != Command.Effect.RETURNS_ROWS) {
      throw new TarnException(
          ErrorCode.SYNTAX_ERROR, "Expected a query, but found another statement");
    }
    return inEngine(SourceText.of(sql));
  }

  private Answer copy(String sql) {
    Words words = new Words(sql);
    words.expect("copy");
    CopyStatement copy = CopyStatement.read(words);
    if (copy.isIncoming()) {
      Result result = copyIn.load(session, sql, copy);
      if (result.changedWarehouse()) {
        transaction.noteWrite();
      }
      return Answer.done("COPY " + result.changedRows().orElse(0));
    }
    try (Result rows = query(copy.source())) {
      return Answer.done(
          "COPY " + new CopyOut(replies, copy.options()).send(rows, session.timeZone()));
    }
  }
}
