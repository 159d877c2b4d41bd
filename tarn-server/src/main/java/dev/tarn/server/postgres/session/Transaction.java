package dev.tarn.server.postgres.session;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.engine.Session;
import dev.tarn.server.postgres.protocol.Replies;
import dev.tarn.server.postgres.protocol.SqlState;
import dev.tarn.server.postgres.sql.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The transaction that a client believes it is in. Each statement has committed by itself, so a
 * block can end in {@code ROLLBACK} only if it changed nothing; otherwise the client gets an error.
 */
final class Transaction {
  static final Set<String> FIRST_WORDS =
      Set.of("begin", "start", "commit", "end", "rollback", "abort", "savepoint", "release");

  private static final int MOST_SAVEPOINTS = 1000;

  private final Session session;
  private final Variables variables;
  private final Portals portals;
  private final Replies replies;
  private final List<Savepoint> savepoints = new ArrayList<>();
  private boolean inBlock;
  private boolean failed;

  /** Since the block began; outside one, in the statements that were sent together. */
  private long writes;

  private record Savepoint(String name, long writes, Map<String, String> settings) {}

  /** How a transaction is to run. Null leaves that as it is. */
  record Modes(@Nullable Boolean readOnly) {}

  Transaction(Session session, Variables variables, Portals portals, Replies replies) {
    this.session = session;
    this.variables = variables;
    this.portals = portals;
    this.replies = replies;
  }

  Answer run(Words words) {
    String first = words.name();
    if (first.equals("savepoint") || first.equals("release")) {
      return Answer.done(first.equals("release") ? release(words) : savepoint(words));
    }
    words.takeAny("work", "transaction");
    if (first.equals("begin") || first.equals("start")) {
      requireUsable();
      Modes modes = modes(words);
      inBlock = true;
      apply(modes);
      return Answer.done(first.equals("begin") ? "BEGIN" : "START TRANSACTION");
    }
    boolean commits = first.equals("commit") || first.equals("end");
    if (!commits && words.take("to")) {
      return rollBackTo(words);
    }
    words.take("and", "no", "chain");
    boolean chains = words.take("and", "chain") && inBlock;
    words.expectEnd();
    boolean readOnly = variables.isReadOnly();
    Answer answer = end(commits && !failed);
    inBlock = chains;
    apply(new Modes(readOnly));
    return answer;
  }

  /** Reads what follows {@code BEGIN} or {@code SET TRANSACTION}. */
  Modes modes(Words words) {
    Boolean readOnly = null;
    while (!words.atEnd()) {
      if (words.take("isolation", "level")) {
        isolation(words);
      } else if (words.take("read", "only")) {
        readOnly = true;
      } else if (words.take("read", "write")) {
        readOnly = false;
      } else if (!words.takeAny(",", "not", "deferrable")) {
        throw words.unexpected("ISOLATION LEVEL, READ ONLY or READ WRITE");
      }
    }
    return new Modes(readOnly);
  }

  void apply(Modes modes) {
    if (modes.readOnly() != null && inBlock) {
      variables.setInBlock(Variables.READ_ONLY, modes.readOnly() ? "on" : "off", true);
    }
  }

  boolean isInBlock() {
    return inBlock;
  }

  void requireBlock(String statement) {
    if (!inBlock) {
      throw SqlState.NO_TRANSACTION.failure("%s needs a transaction: send BEGIN first", statement);
    }
  }

  void requireUsable() {
    if (failed) {
      throw new TarnException(
          ErrorCode.TRANSACTION_FAILED,
          "current transaction is aborted, commands ignored until end of transaction block");
    }
    session.setReadOnly(variables.isReadOnly());
  }

  void noteWrite() {
    writes++;
  }

  /** Notes a failure, and returns what its message must add so as not to mislead. */
  String fail(TarnException failure) {
    failed = inBlock;
    boolean explained = failure.code() == ErrorCode.CANNOT_ROLL_BACK;
    String addition = writes == 0 || explained ? "" : "\nNothing is rolled back: " + kept(writes);
    if (failure.code() == ErrorCode.COMMIT_UNKNOWN) {
      writes++;
    }
    return addition;
  }

  /** Ends the statements that were sent together, and returns the status to report. */
  char endCycle() {
    if (inBlock) {
      return failed ? 'E' : 'T';
    }
    writes = 0;
    portals.endTransaction();
    return 'I';
  }

  private void isolation(Words words) {
    if (words.take("serializable") || words.take("repeatable", "read")) {
      replies.notice(
          "WARNING", "Tarn runs this as READ COMMITTED: each statement sees the latest rows");
    } else if (!words.take("read", "committed") && !words.take("read", "uncommitted")) {
      throw words.unexpected("an isolation level");
    }
  }

  private Answer end(boolean commits) {
    long written = writes;
    inBlock = false;
    failed = false;
    writes = 0;
    savepoints.clear();
    portals.endTransaction();
    variables.endBlock(commits);
    if (!commits) {
      refuseToUndo(written);
    }
    return Answer.done(commits ? "COMMIT" : "ROLLBACK");
  }

  private String savepoint(Words words) {
    requireUsable();
    requireBlock("SAVEPOINT");
    if (savepoints.size() == MOST_SAVEPOINTS) {
      savepoints.remove(0);
    }
    savepoints.add(new Savepoint(lastName(words), writes, variables.mark()));
    return "SAVEPOINT";
  }

  private String release(Words words) {
    requireUsable();
    savepoints.subList(find(words), savepoints.size()).clear();
    return "RELEASE";
  }

  private Answer rollBackTo(Words words) {
    int position = find(words);
    refuseToUndo(writes - savepoints.get(position).writes);
    variables.returnTo(savepoints.get(position).settings);
    savepoints.subList(position + 1, savepoints.size()).clear();
    failed = false;
    return Answer.done("ROLLBACK");
  }

  private int find(Words words) {
    words.take("savepoint");
    String name = lastName(words);
    int position = savepoints.stream().map(Savepoint::name).toList().lastIndexOf(name);
    if (position < 0) {
      throw SqlState.NO_SUCH_SAVEPOINT.failure("There is no savepoint %s", name);
    }
    return position;
  }

  private static String lastName(Words words) {
    String name = words.name();
    words.expectEnd();
    // As in PostgreSQL, only so much of a name counts.
    return name.substring(0, Math.min(name.length(), 63));
  }

  private static void refuseToUndo(long written) {
    if (written > 0) {
      throw new TarnException(
          ErrorCode.CANNOT_ROLL_BACK,
          "Cannot roll back: %s. Undo by hand what must not stay",
          kept(written));
    }
  }

  private static String kept(long written) {
    return "Tarn commits each statement as it runs, so "
        + (written == 1 ? "the earlier change stays" : "the " + written + " earlier changes stay");
  }
}
