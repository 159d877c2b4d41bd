package dev.tarn.server.postgres.session;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.Rows;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import dev.tarn.engine.parse.SourceText;
import dev.tarn.server.postgres.sql.Words;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** {@code DECLARE}, {@code FETCH}, {@code MOVE} and {@code CLOSE}. A cursor moves only forward. */
final class Cursors {
  private static final Set<String> BACKWARDS =
      Set.of("prior", "first", "last", "absolute", "relative", "backward", "-");

  private final Session session;
  private final Portals portals;
  private final Transaction transaction;
  private final Function<String, Result> runner;

  private record Declaration(String name, boolean hold, String query) {}

  private record Fetch(Portal cursor, long count) {}

  Cursors(
      Session session, Portals portals, Transaction transaction, Function<String, Result> runner) {
    this.session = session;
    this.portals = portals;
    this.transaction = transaction;
    this.runner = runner;
  }

  Answer run(Words words) {
    if (words.at("declare")) {
      return declare(declaration(words));
    }
    if (words.take("close")) {
      return close(words);
    }
    boolean moves = words.at("move");
    Fetch fetch = fetch(words);
    Rows rows = fetch.cursor.take(fetch.count);
    if (!moves) {
      return new Answer("FETCH", rows, true, rows::close);
    }
    try (rows) {
      long count = 0;
      while (rows.next()) {
        count++;
      }
      return Answer.done("MOVE " + count);
    }
  }

  List<ResultColumn> describe(Words fetch) {
    return fetch(fetch).cursor.take(0).columns();
  }

  static String queryOf(Words declaration) {
    return declaration(declaration).query;
  }

  private Answer declare(Declaration cursor) {
    if (!cursor.hold) {
      transaction.requireBlock("DECLARE CURSOR without WITH HOLD");
    }
    portals.requireFree(cursor.name);
    Portal portal = new Portal(null, SourceText.of(cursor.query), List.of(), new int[0]);
    portal.start(source -> Answer.of(runner.apply(source.text())), session.timeZone(), true);
    portal.pause();
    portals.add(cursor.name, portal, cursor.hold);
    return Answer.done("DECLARE CURSOR");
  }

  private Answer close(Words words) {
    if (words.take("all")) {
      portals.closeAll();
      return Answer.done("CLOSE CURSOR ALL");
    }
    String name = words.name();
    var unused = portals.get(name);
    portals.close(name);
    return Answer.done("CLOSE CURSOR");
  }

  private static Declaration declaration(Words words) {
    words.expect("declare");
    String name = words.name();
    while (!words.take("cursor")) {
      if (words.at("binary") || words.at("scroll")) {
        throw new TarnException(
            ErrorCode.NOT_SUPPORTED, "A cursor cannot be %s: leave that out", words.peek().text());
      }
      if (!words.takeAny("insensitive", "asensitive") && !words.take("no", "scroll")) {
        throw words.unexpected("CURSOR");
      }
    }
    boolean hold = words.take("with", "hold");
    words.take("without", "hold");
    words.expect("for");
    return new Declaration(name, hold, words.rest());
  }

  private Fetch fetch(Words words) {
    words.takeAny("fetch", "move");
    words.takeAny("next", "forward");
    if (BACKWARDS.stream().anyMatch(words::at)) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED,
          "A cursor moves only forward: use FETCH [count | ALL] FROM name");
    }
    long count = 1;
    if (words.take("all")) {
      count = Long.MAX_VALUE;
    } else if (words.peek().text().matches("\\d{1,18}")) {
      count = Long.parseLong(words.value());
    }
    words.takeAny("from", "in");
    Portal cursor = portals.get(words.name());
    words.expectEnd();
    return new Fetch(cursor, count);
  }
}
