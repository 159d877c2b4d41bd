package dev.tarn.engine.materialized;

import static java.util.stream.Collectors.joining;

import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.syntax.NotUnderstood;
import dev.tarn.engine.aggregate.State;
import dev.tarn.engine.block.Join;
import dev.tarn.engine.rollup.StateLayout;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/**
 * The up-to-date states of the keys that a backlog touches, in a temporary table. An emptied key
 * has a count of 0. A refresh writes the patch into the view; a routed query lays it over the view.
 */
public final class Patch implements AutoCloseable {
  private static final AtomicLong NEXT_NUMBER = new AtomicLong();

  /** The last column of {@link #query}: whether a removal left the states unknown. */
  public static final String LOST = StateLayout.PREFIX + "lost";

  private final DuckConnection connection;
  private final ViewPlan plan;
  private final StateLayout layout;
  private final String table = "temp.main.tarn_patch_" + NEXT_NUMBER.incrementAndGet();
  private boolean recovered;

  /**
   * Costs what the changes cost. States that a removal left unknown are wrong until {@link
   * #recover}. Throws {@link NotUnderstood} if a base's earlier rows are no longer kept.
   */
  public Patch(DuckConnection connection, ViewPlan plan, String stored, Backlog backlog) {
    this.connection = connection;
    this.plan = plan;
    this.layout = plan.layout();
    String delta = table + "_delta";
    connection.execute(
        "CREATE TEMP TABLE " + delta + " AS " + new StateQueries(plan).ofChanges(backlog));
    try {
      KeyBounds bounds = new KeyBounds(connection, layout, "FROM " + delta);
      String nearby = "FROM (" + stored + ")" + Join.where(bounds.onStates());
      connection.execute(
          "CREATE TEMP TABLE " + table + " AS " + query(layout, nearby, "FROM " + delta));
    } finally {
      connection.execute("DROP TABLE " + delta);
    }
  }

  /** The patch that some added and some removed states make, for tasks that each have a share. */
  public static String query(StateLayout layout, String stored, String added, String removed) {
    return query(
        layout, stored, signed(layout, 1, added) + " UNION ALL " + signed(layout, -1, removed));
  }

  private static String query(StateLayout layout, String stored, String delta) {
    String touched =
        "SELECT s.* FROM ("
            + stored
            + ") AS s SEMI JOIN ("
            + delta
            + ") AS d ON "
            + layout.sameKey("s", "d");
    return merge(layout, signed(layout, 1, touched) + " UNION ALL " + delta);
  }

  private static String signed(StateLayout layout, int sign, String states) {
    return String.format(
        Locale.ROOT,
        "SELECT %s, %d AS %s FROM (%s)",
        StateLayout.list(layout.columns()),
        sign,
        StateQueries.SIGN,
        states);
  }

  /**
   * The states of some keys from their rows in the bases, for tasks.
   *
   * @param keysHere a query for at least one key, on the connection
   * @param keysThere the same for the tasks
   */
  public static Divisible recovery(
      DuckConnection connection,
      ViewPlan plan,
      Backlog backlog,
      String keysHere,
      String keysThere) {
    KeyBounds bounds = new KeyBounds(connection, plan.layout(), keysHere);
    return new StateQueries(plan).ofKeys(backlog::rowsNow, bounds.onRows(), keysThere);
  }

  private static String merge(StateLayout layout, String signedStates) {
    Function<State, String> column = state -> "m." + layout.column(state).name();
    String keys = StateLayout.list(layout.keyColumns());
    return String.format(
        Locale.ROOT,
        "SELECT %s, %s, %s > 0 AND coalesce(%s, false) AS %s FROM (%s) AS m GROUP BY %s",
        keys,
        layout.states().stream()
            .map(
                state ->
                    StateLayout.castTo(
                        layout.column(state), state.mergeSigned(column, StateQueries.SIGN)))
            .collect(joining(", ")),
        State.ROWS.mergeSigned(column, StateQueries.SIGN),
        layout.states().stream()
            .map(state -> state.lostBy(column, StateQueries.SIGN))
            .collect(joining(" OR ")),
        LOST,
        signedStates,
        keys);
  }

  /** Computes the keys whose states were lost again, from just their rows in the bases. */
  public void recover(Backlog backlog) {
    if (recovered || layout.states().stream().allMatch(State::retracts)) {
      return;
    }
    String lost = "FROM " + table + " WHERE " + LOST;
    KeyBounds bounds = new KeyBounds(connection, layout, lost);
    if (!bounds.isEmpty()) {
      String states = new StateQueries(plan).ofKeys(backlog::rowsNow, bounds.onRows(), lost).sql();
      connection.execute(
          String.format(
              Locale.ROOT,
              "CREATE OR REPLACE TEMP TABLE %1$s AS SELECT *, false AS %2$s FROM (%3$s) UNION ALL FROM %1$s WHERE NOT %2$s",
              table,
              LOST,
              states));
    }
    recovered = true;
  }

  /** The patch's states, with the layout's columns. */
  public String states() {
    return "SELECT " + StateLayout.list(layout.columns()) + " FROM " + table;
  }

  @Override
  public void close() {
    connection.execute("DROP TABLE " + table);
  }
}
