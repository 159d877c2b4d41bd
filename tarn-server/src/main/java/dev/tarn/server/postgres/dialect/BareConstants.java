package dev.tarn.server.postgres.dialect;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.engine.Session;
import dev.tarn.engine.parse.Lexeme;
import dev.tarn.engine.parse.Template;
import dev.tarn.server.postgres.type.Constants;
import dev.tarn.server.postgres.type.PgType;
import dev.tarn.server.postgres.type.WireType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Gives {@code '\x00ff'} and {@code '{1,2}'} PostgreSQL's meaning where they stand for bytes or a
 * list. DuckDB would read the first as three bytes, and say nothing.
 */
final class BareConstants {
  private static final int MOST_CONSTANTS = 99_999;

  private BareConstants() {}

  static boolean mayBeIn(String sql) {
    return sql.contains("'\\x") || sql.contains("'{");
  }

  static String typed(String sql, Session session) {
    List<Lexeme> tokens = Lexeme.split(sql);
    List<Lexeme> constants = new ArrayList<>();
    StringBuilder probe = new StringBuilder();
    for (int i = 0; i < tokens.size(); i++) {
      Lexeme token = tokens.get(i);
      if (token.is("$") || token.is("?")) {
        // Only a statement that is being described has parameters, and its values do not matter.
        return sql;
      }
      boolean doubtful = isDoubtful(token) && !isCast(tokens, i);
      if (doubtful) {
        constants.add(token);
      }
      probe.append(doubtful ? "$" + constants.size() : token.text());
    }
    if (constants.size() > MOST_CONSTANTS) {
      throw new TarnException(
          ErrorCode.LIMIT_EXCEEDED,
          "The statement has too many constants like '\\x00' or '{1}': use COPY");
    }
    return constants.isEmpty()
        ? sql
        : typed(Template.of(probe.toString()), constants, session).orElse(sql);
  }

  /** Their places tell their types, as those of parameters do. */
  private static Optional<String> typed(
      Template template, List<Lexeme> constants, Session session) {
    List<@Nullable String> types;
    try {
      types = session.parameterTypes(template, Arrays.asList(new String[constants.size()]));
    } catch (TarnException failure) {
      if (failure.code() == ErrorCode.CANCELLED || failure.code() == ErrorCode.QUERY_TIMEOUT) {
        throw failure;
      }
      // The statement shows its own fault when it runs.
      return Optional.empty();
    }
    List<String> values = new ArrayList<>();
    boolean changed = false;
    for (int i = 0; i < constants.size(); i++) {
      String name = types.get(i);
      WireType type = name == null ? WireType.TEXT : WireType.carrying(name);
      boolean differs = type.isArray() || type.scalar() == PgType.BYTEA;
      values.add(
          differs ? Constants.ofText(type, constants.get(i).value()) : constants.get(i).text());
      changed |= differs;
    }
    return changed
        ? Optional.of(template.fill(number -> values.get(number - 1)))
        : Optional.empty();
  }

  private static boolean isDoubtful(Lexeme token) {
    String text = token.value();
    boolean isArray = text.startsWith("{") && text.endsWith("}") && !text.contains("\":");
    return token.text().startsWith("'") && (isArray || Casts.HEX.matcher(text).matches());
  }

  private static boolean isCast(List<Lexeme> tokens, int index) {
    return tokens.subList(index + 1, tokens.size()).stream()
        .filter(token -> token.kind() != Lexeme.Kind.SPACE)
        .limit(1)
        .anyMatch(token -> token.is("as") || token.is(":"));
  }
}
