package dev.tarn.server.postgres.session;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.engine.Session;
import dev.tarn.engine.parse.SourceText;
import dev.tarn.server.postgres.protocol.Message;
import dev.tarn.server.postgres.protocol.Replies;
import dev.tarn.server.postgres.protocol.SqlState;
import dev.tarn.server.postgres.type.Constants;
import dev.tarn.server.postgres.type.RowFormat;
import dev.tarn.server.postgres.type.WireType;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The messages of the extended query protocol. Runs of one single-row {@code INSERT} that come
 * before a Sync are made one statement, so a driver's batch takes one commit.
 */
final class ExtendedQueries {
  private static final int MOST_BATCH_ROWS = 10_000;
  private static final int MOST_BATCH_CHARACTERS = 4 << 20;
  private static final int MOST_HELD_REPLY_BYTES = 1 << 20;

  private final Session session;
  private final Statements statements;
  private final PreparedQueries prepared;
  private final Portals portals;
  private final Replies replies;
  private @Nullable Batch batch;

  /** Rows that are not written yet. The replies from the mark on are held until they are. */
  private static final class Batch {
    final PreparedQuery query;
    final int mark;
    final List<List<String>> rows = new ArrayList<>();
    long characters;

    Batch(PreparedQuery query, int mark) {
      this.query = query;
      this.mark = mark;
    }
  }

  ExtendedQueries(
      Session session,
      Statements statements,
      PreparedQueries prepared,
      Portals portals,
      Replies replies) {
    this.session = session;
    this.statements = statements;
    this.prepared = prepared;
    this.portals = portals;
    this.replies = replies;
  }

  void handle(Message message) {
    message.checkAccepted();
    switch (message.type()) {
      case 'P' -> parse(message);
      case 'B' -> bind(message);
      case 'D' -> describe(message.int8(), message.string());
      case 'E' -> execute(message.string(), message.int32());
      case 'C' -> close(message.int8(), message.string());
      case 'H' -> {
        finishBatch();
        replies.send();
      }
      default ->
          throw SqlState.PROTOCOL_VIOLATION.failure(
              "Tarn takes no message of type %s here", message.type());
    }
    if (batch != null && replies.mark() > MOST_HELD_REPLY_BYTES) {
      finishBatch();
    }
    if (batch == null) {
      replies.sendIfFull();
    }
  }

  void finishBatch() {
    if (batch != null) {
      var unused = statements.run(SourceText.of(batch.query.template().bindRows(batch.rows)));
      batch = null;
    }
  }

  /** After a failure: none of the waiting rows was written, so none may be acknowledged. */
  void dropBatch() {
    if (batch != null) {
      replies.takeBack(batch.mark);
      batch = null;
    }
  }

  private void parse(Message message) {
    String name = message.string();
    List<SourceText> parts = Statements.split(message.string());
    int[] oids = new int[message.uint16()];
    Arrays.setAll(oids, i -> message.int32());
    if (parts.size() > 1) {
      throw new TarnException(
          ErrorCode.SYNTAX_ERROR, "A prepared statement can hold only one statement");
    }
    prepared.add(name, new PreparedQuery(parts.isEmpty() ? "" : parts.get(0).text(), oids));
    replies.signal('1');
  }

  private void bind(Message message) {
    String name = message.string();
    String statement = message.string();
    PreparedQuery query = prepared.get(statement);
    portals.requireFree(name);
    int[] formats = formats(message);
    int count = message.uint16();
    if (count != query.parameterCount()) {
      throw new TarnException(
          ErrorCode.INVALID_QUERY,
          "The statement takes %d parameters, and was given %d",
          query.parameterCount(),
          count);
    }
    boolean[] binary = RowFormat.binary(formats, count);
    List<@Nullable WireType> types = query.parameterTypes(statements);
    if (!statement.isEmpty()) {
      query.findVaryingDigits(statements);
    }
    List<String> values = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      int length = message.int32();
      WireType type =
          types.get(i) == null && binary[i] && length != -1
              ? query.unknownBinaryType()
              : types.get(i);
      values.add(Constants.of(type, length == -1 ? null : message.bytes(length), binary[i]));
    }
    List<String> used = query.used(values);
    SourceText source = SourceText.of(query.template().bind(used));
    portals.add(name, new Portal(query, source, used, formats(message)), false);
    replies.signal('2');
  }

  private static int[] formats(Message message) {
    int[] formats = new int[message.uint16()];
    Arrays.setAll(formats, i -> message.uint16());
    return formats;
  }

  private void describe(int kind, String name) {
    if (kind == 'S') {
      describe(prepared.get(name));
      return;
    }
    // Starting a query now costs less than planning it twice.
    Portal portal = portals.get(name);
    if (!portal.isStarted() && statements.returnsRows(portal.sql())) {
      finishBatch();
      portal.start(statements::run, session.timeZone(), true);
      portal.pause();
    }
    portal.describe(replies);
  }

  private void describe(PreparedQuery query) {
    List<@Nullable WireType> types = query.parameterTypes(statements);
    List<ResultColumn> columns = query.describe(statements);

    ByteBuf message = replies.begin('t').writeShort(types.size());
    query.announceParameters(statements).forEach(type -> message.writeInt(type.oid()));
    replies.end();
    if (columns.isEmpty()) {
      replies.signal('n');
    } else {
      List<WireType> results = query.announce(RowFormat.typesOf(columns));
      new RowFormat(columns, results, new int[0], session.timeZone()).describe(replies);
    }
  }

  private void execute(String name, int limit) {
    Portal portal = portals.get(name);
    PreparedQuery query = portal.origin();
    if (batch != null
        && (query == null
            || !query.sql().equals(batch.query.sql())
            || batch.rows.size() >= MOST_BATCH_ROWS
            || batch.characters >= MOST_BATCH_CHARACTERS)) {
      finishBatch();
    }
    if (portal.sql().isEmpty()) {
      replies.signal('I');
      return;
    }
    boolean joinsBatch = query != null && query.template().insertsOneRow();
    try {
      portal.start(
          joinsBatch ? source -> defer(portal) : statements::run, session.timeZone(), false);
      portal.send(limit, replies);
    } catch (RuntimeException failure) {
      // Run again, it could go on after the rows that failed.
      portals.close(name);
      throw failure;
    }
  }

  private Answer defer(Portal portal) {
    if (batch == null) {
      batch = new Batch(requireNonNull(portal.origin()), replies.mark());
    }
    batch.rows.add(portal.values());
    batch.characters += portal.sql().length();
    return Answer.done("INSERT 0 1");
  }

  private void close(int kind, String name) {
    if (kind == 'S') {
      prepared.remove(name);
    } else {
      portals.close(name);
    }
    replies.signal('3');
  }
}
