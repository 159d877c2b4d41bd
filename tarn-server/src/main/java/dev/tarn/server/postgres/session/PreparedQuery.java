package dev.tarn.server.postgres.session;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.engine.parse.Template;
import dev.tarn.server.postgres.protocol.SqlState;
import dev.tarn.server.postgres.type.Constants;
import dev.tarn.server.postgres.type.PgType;
import dev.tarn.server.postgres.type.WireType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A statement that a client has sent ahead of its values. */
final class PreparedQuery {
  private static final String FEW_DECIMALS = "CAST(NULL AS DECIMAL(18,3))";
  private static final String MANY_DECIMALS = "CAST(NULL AS DECIMAL(19,19))";

  private final String sql;
  private final Template template;
  private final List<@Nullable WireType> declared = new ArrayList<>();
  private @Nullable List<@Nullable WireType> types;
  private @Nullable List<WireType> announced;
  private @Nullable IntPredicate digitsVary;
  private boolean parametersAnnounced;

  /** {@code oids} has the types of the first parameters, with 0 for one that is left open. */
  PreparedQuery(String sql, int[] oids) {
    this.sql = sql;
    this.template = Template.of(sql);
    for (int i = 0; i < Math.max(oids.length, template.parameterCount()); i++) {
      declared.add(i < oids.length ? WireType.withOid(oids[i]).orElse(null) : null);
    }
  }

  String sql() {
    return sql;
  }

  int parameterCount() {
    return declared.size();
  }

  Template template() {
    return template;
  }

  /**
   * Each parameter's type, or null if nothing tells. As in PostgreSQL, they are fixed once known.
   */
  List<@Nullable WireType> parameterTypes(Statements statements) {
    if (types == null) {
      List<@Nullable WireType> found = new ArrayList<>(declared);
      if (found.contains(null)) {
        List<@Nullable String> inferred = statements.parameterTypes(template, declared);
        for (int i = 0; i < found.size(); i++) {
          String type = inferred.get(i);
          if (found.get(i) == null && type != null) {
            found.set(i, WireType.carrying(type));
          }
        }
      }
      types = found;
    }
    return types;
  }

  /** The types as the client is told them, and from then on sends them. */
  List<WireType> announceParameters(Statements statements) {
    parametersAnnounced = true;
    return parameterTypes(statements).stream()
        .map(type -> type == null ? WireType.TEXT : type)
        .toList();
  }

  /** What a binary value is whose place does not tell: unless the client was told text, bytes. */
  WireType unknownBinaryType() {
    return parametersAnnounced ? WireType.TEXT : WireType.of(PgType.BYTEA);
  }

  /** A client may declare more parameters than the text uses. */
  List<String> used(List<String> values) {
    return values.subList(0, template.parameterCount());
  }

  /** The columns that the statement returns, whatever its values. */
  List<ResultColumn> describe(Statements statements) {
    findVaryingDigits(statements);
    return describe(statements, FEW_DECIMALS);
  }

  private List<ResultColumn> describe(Statements statements, String numeric) {
    List<String> values =
        parameterTypes(statements).stream()
            .map(type -> isNumeric(type) ? numeric : Constants.standIn(type))
            .toList();
    return statements.describe(template.bind(used(values)));
  }

  /**
   * Finds the columns whose digits follow a parameter's, before a client learns types that it will
   * keep. pgjdbc would round every later value to the scale that it was first told.
   */
  void findVaryingDigits(Statements statements) {
    if (digitsVary != null
        || parameterTypes(statements).stream().noneMatch(PreparedQuery::isNumeric)) {
      return;
    }
    try {
      List<ResultColumn> few = describe(statements, FEW_DECIMALS);
      List<ResultColumn> many = describe(statements, MANY_DECIMALS);
      digitsVary = i -> i >= few.size() || !few.get(i).type().equals(many.get(i).type());
    } catch (TarnException failure) {
      if (failure.code() == ErrorCode.CANCELLED || failure.code() == ErrorCode.QUERY_TIMEOUT) {
        throw failure;
      }
      // A product can have too many decimals. Any other fault shows when the statement runs.
      digitsVary = i -> true;
    }
  }

  /** Notes the result types that the client is told. */
  List<WireType> announce(List<WireType> resultTypes) {
    List<WireType> told = new ArrayList<>(resultTypes);
    for (int i = 0; i < told.size() && digitsVary != null; i++) {
      if (digitsVary.test(i)) {
        told.set(i, told.get(i).withoutDigits());
      }
    }
    announced = told;
    return told;
  }

  /** The types in which the client expects a result. Fails if they cannot carry it. */
  List<WireType> announced(List<ResultColumn> columns, List<WireType> actual) {
    List<WireType> expected = announced == null ? actual : announced;
    boolean fits =
        expected.size() == actual.size()
            && IntStream.range(0, actual.size())
                .allMatch(
                    i ->
                        expected.get(i).canCarry(actual.get(i))
                            || columns.get(i).type().equals("\"NULL\""));
    if (!fits) {
      throw SqlState.RESULT_TYPE_CHANGED.failure("cached plan must not change result type");
    }
    return expected;
  }

  private static boolean isNumeric(@Nullable WireType type) {
    return type != null && type.oid() == PgType.NUMERIC.oid();
  }
}
