package dev.tarn.engine.parse;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.table.Names;
import dev.tarn.engine.account.Role;
import dev.tarn.engine.account.ScramVerifier;
import dev.tarn.engine.statement.Statement;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Reads the statements on users. Its errors quote nothing, since any word may be a password. */
final class UserStatementReader {
  private static final String OPTIONS = "PASSWORD 'text' [ROLE reader | writer | admin]";

  private final List<Token> words;
  private int next = 2;
  private @Nullable Role role;
  private @Nullable ScramVerifier verifier;

  private UserStatementReader(List<Token> words) {
    this.words = words;
  }

  static boolean isAboutUsers(List<Token> words) {
    return words.size() > 1
        && Set.of(SqlLexer.CREATE, SqlLexer.ALTER, SqlLexer.DROP).contains(words.get(0).getType())
        && Set.of("user", "role").contains(Names.fold(words.get(1).getText()));
  }

  static Statement read(List<Token> words) {
    UserStatementReader reader = new UserStatementReader(words);
    return switch (words.get(0).getType()) {
      case SqlLexer.CREATE -> reader.create();
      case SqlLexer.ALTER -> reader.alter();
      default -> reader.drop();
    };
  }

  private Statement create() {
    String form = "CREATE USER [IF NOT EXISTS] name " + OPTIONS;
    boolean ifNotExists = take("if", "not", "exists");
    String name = name(form);
    readOptions(form);
    if (verifier == null) {
      throw fault(form);
    }
    return new Statement.CreateUser(name, ifNotExists, role == null ? Role.READER : role, verifier);
  }

  private Statement alter() {
    String form = "ALTER USER name [PASSWORD 'text'] [ROLE reader | writer | admin]";
    String name = name(form);
    readOptions(form);
    if (verifier == null && role == null) {
      throw fault(form);
    }
    return new Statement.AlterUser(name, role, verifier);
  }

  private Statement drop() {
    String form = "DROP USER [IF EXISTS] name";
    boolean ifExists = take("if", "exists");
    String name = name(form);
    if (next < words.size()) {
      throw fault(form);
    }
    return new Statement.DropUser(name, ifExists);
  }

  private void readOptions(String form) {
    while (next < words.size()) {
      if (take("password") || take("identified", "by")) {
        if (verifier != null || !Tokens.isPlainString(peek(form))) {
          throw fault(form);
        }
        verifier = ScramVerifier.of(Tokens.value(words.get(next++)));
      } else if (!(take("with") || take("login") || take("encrypted") || take("role"))) {
        Optional<Role> named = Role.find(Tokens.value(peek(form)));
        if (role != null || named.isEmpty()) {
          throw fault(form);
        }
        role = named.get();
        next++;
      }
    }
  }

  private String name(String form) {
    if (!Tokens.isName(peek(form))) {
      throw fault(form);
    }
    return Names.fold(Tokens.value(words.get(next++)));
  }

  private Token peek(String form) {
    if (next >= words.size()) {
      throw fault(form);
    }
    return words.get(next);
  }

  private boolean take(String... expected) {
    for (int i = 0; i < expected.length; i++) {
      if (next + i >= words.size() || !Names.same(words.get(next + i).getText(), expected[i])) {
        return false;
      }
    }
    next += expected.length;
    return true;
  }

  private StatementFault fault(String form) {
    Token place = words.get(Math.min(next, words.size() - 1));
    return new StatementFault(ErrorCode.SYNTAX_ERROR, place, "Write %s", form);
  }
}
