package dev.tarn.engine.system;

import static dev.tarn.engine.context.Outcome.row;

import dev.tarn.core.store.QueryLog;
import dev.tarn.core.type.DataType;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.engine.advice.Advisor;
import dev.tarn.engine.advice.Recommendation;
import dev.tarn.engine.context.Outcome;
import dev.tarn.engine.context.StatementContext;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** {@code RECOMMEND ANALYTICAL VIEWS}. */
public final class AdviceList {
  private static final List<ResultColumn> COLUMNS =
      List.of(
          ResultColumn.of("action", DataType.STRING),
          ResultColumn.of("name", DataType.STRING),
          ResultColumn.of("statement", DataType.STRING),
          ResultColumn.of("queries", DataType.listOf(DataType.STRING)),
          ResultColumn.of("query_count", DataType.BIGINT),
          ResultColumn.of("estimated_rows", DataType.BIGINT),
          ResultColumn.of("estimated_saving_ms", DataType.DOUBLE),
          ResultColumn.of("reason", DataType.STRING));

  private final StatementContext context;
  private final QueryHistory history;
  private final Predicate<QueryLog.Entry> visible;

  /** {@code visible} tells the entries of the history that the session may see. */
  public AdviceList(
      StatementContext context, QueryHistory history, Predicate<QueryLog.Entry> visible) {
    this.context = context;
    this.history = history;
    this.visible = visible;
  }

  public Outcome show() {
    List<Recommendation> advice =
        new Advisor(context.store(), context.runner()).recommend(history.log().entries(), visible);
    return Outcome.of(COLUMNS, advice.stream().map(AdviceList::describe).toList());
  }

  private static List<@Nullable Object> describe(Recommendation advice) {
    return row(
        advice.action(),
        advice.name(),
        advice.statement(),
        advice.queries(),
        advice.queryCount(),
        advice.estimatedRows(),
        advice.estimatedSavingMillis(),
        advice.reason());
  }
}
