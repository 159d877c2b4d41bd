package dev.tarn.server.postgres.session;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.engine.Engine;
import dev.tarn.engine.QueryLimits;
import dev.tarn.engine.Session;
import dev.tarn.engine.account.Account;
import dev.tarn.engine.parse.SourceText;
import dev.tarn.server.postgres.catalog.PgCatalog;
import dev.tarn.server.postgres.catalog.Viewer;
import dev.tarn.server.postgres.copy.CopyIn;
import dev.tarn.server.postgres.dialect.Dialect;
import dev.tarn.server.postgres.protocol.Link;
import dev.tarn.server.postgres.protocol.Message;
import dev.tarn.server.postgres.protocol.Replies;
import dev.tarn.server.postgres.protocol.SqlState;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the messages of a client that has logged in, until it leaves or a failure is fatal. */
public final class Conversation implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Conversation.class);

  private final Link link;
  private final Replies replies;
  private final Limits limits;
  private final Counts counts;
  private final Session session;
  private final Variables variables;
  private final Transaction transaction;
  private final Portals portals = new Portals();
  private final Statements statements;
  private final ExtendedQueries extended;

  /** What a connection may use. A zero timeout is none. */
  public record Limits(QueryLimits queries, int maxMessageBytes, Duration idleTimeout) {}

  public Conversation(Link link, Engine engine, Account account, Limits limits, Counts counts) {
    this.link = link;
    this.replies = link.replies();
    this.limits = limits;
    this.counts = counts;
    this.session = engine.session(account.name(), limits.queries(), this::notice);
    this.variables = new Variables(session, account);
    this.transaction = new Transaction(session, variables, portals, replies);

    Viewer viewer =
        new Viewer(
            () -> engine.accounts().find(account.name()).orElse(account),
            engine.accounts()::all,
            session::schema,
            variables::all);
    session.useCatalogTables(new PgCatalog(viewer));
    CopyIn copyIn =
        new CopyIn(
            link,
            new CopyIn.Limits(
                limits.maxMessageBytes(),
                limits.queries().spillBytes(),
                limits.queries().timeout()));
    PreparedQueries prepared = new PreparedQueries(limits.maxMessageBytes());
    SessionStatements own =
        new SessionStatements(session, variables, transaction, portals, prepared);
    Dialect dialect = new Dialect(viewer, session, own::assign);
    this.statements =
        new Statements(session, dialect, own, transaction, portals, copyIn, replies, counts);
    this.extended = new ExtendedQueries(session, statements, prepared, portals, replies);
    replies.giveUpWhen(session::isStopped);
  }

  /** {@code key} lets another connection cancel this one's statement. */
  public void run(Map<String, String> parameters, long key) {
    variables.start(parameters);
    replies.begin('R').writeInt(0);
    replies.end();
    variables.report(replies);
    replies.begin('K').writeLong(key);
    replies.end();
    ready();

    boolean idle = true;
    boolean skipping = false;
    while (true) {
      Message message = link.take(limits.idleTimeout(), idle);
      char type = message.type();
      if (type == 'X') {
        return;
      }
      if (type == 'd' || type == 'c' || type == 'f') {
        // The rest of a COPY that has failed.
        message.checkAccepted();
      } else if (type == 'S' || (type == 'Q' && !skipping)) {
        answer(message);
        ready();
        idle = true;
        skipping = false;
      } else {
        skipping = skipping || !attempt(() -> extended.handle(message), "");
        idle = false;
      }
    }
  }

  /** Any thread may call this. */
  public void cancel() {
    session.cancel();
  }

  @Override
  public void close() {
    session.close();
  }

  private void answer(Message message) {
    if (!attempt(extended::finishBatch, "")) {
      return;
    }
    if (message.type() == 'S') {
      attempt(message::checkAccepted, "");
      return;
    }
    StringBuilder script = new StringBuilder();
    if (attempt(() -> script.append(message.string()), "")) {
      String text = script.toString();
      attempt(() -> runScript(text), text);
    }
  }

  private void runScript(String script) {
    portals.close("");
    List<SourceText> parts = Statements.split(script);
    if (parts.isEmpty()) {
      replies.signal('I');
    }
    for (SourceText part : parts) {
      try (Portal portal = new Portal(null, part, List.of(), new int[0])) {
        portal.start(statements::run, session.timeZone(), true);
        if (portal.returnsRows()) {
          portal.describe(replies);
        }
        portal.send(0, replies);
      }
    }
  }

  /** Reports a failure to the client, and says whether there was none. */
  @CanIgnoreReturnValue
  private boolean attempt(Runnable work, String query) {
    try {
      work.run();
      return true;
    } catch (RuntimeException | OutOfMemoryError | StackOverflowError failure) {
      TarnException error = TarnException.from(failure);
      extended.dropBatch();
      if (SqlState.isFatal(error)) {
        throw error;
      }
      if (error.code() == ErrorCode.INTERNAL) {
        LOG.debug("A client's statement met a fault", failure);
      }
      counts.failures().increment();
      replies.error(error, query, transaction.fail(error));
      replies.send();
      return false;
    }
  }

  private void ready() {
    char status = transaction.endCycle();
    variables.report(replies);
    replies.begin('Z').writeByte(status);
    replies.end();
    replies.send();
  }

  private void notice(String message) {
    if (variables.wantsNotices()) {
      replies.notice("NOTICE", message);
    }
  }
}
