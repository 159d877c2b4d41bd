package dev.tarn.bench;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Threads that each repeat some work on a connection of their own, until closed. */
final class Clients implements AutoCloseable {
  private final List<Thread> threads = new ArrayList<>();
  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
  private volatile boolean stopped;

  /** One round of a client's work. */
  interface Work {
    void run(Connection connection, SplittableRandom random)
        throws SQLException, InterruptedException;
  }

  void add(int count, Callable<Connection> connect, Work work) {
    for (int i = 0; i < count; i++) {
      SplittableRandom random = new SplittableRandom(threads.size());
      Thread thread =
          new Thread(
              () -> {
                try (Connection connection = connect.call()) {
                  while (!stopped) {
                    work.run(connection, random);
                  }
                } catch (Exception e) {
                  failure.compareAndSet(null, e);
                }
              });
      threads.add(thread);
      thread.start();
    }
  }

  /** Lets them work for a while, and fails as soon as one has. */
  void await(int seconds) throws InterruptedException {
    for (int i = 0; i < seconds && failure.get() == null; i++) {
      Thread.sleep(1000);
    }
    requireNoFailure();
  }

  private void requireNoFailure() {
    if (failure.get() != null) {
      throw new IllegalStateException("A client failed", failure.get());
    }
  }

  @Override
  public void close() {
    stopped = true;
    for (Thread thread : threads) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
    requireNoFailure();
  }

  static void execute(Connection connection, String sql) throws SQLException {
    try (java.sql.Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** A query's rows as text, with numbers in their shortest form. */
  static List<List<String>> rows(Connection connection, String sql) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    try (PreparedStatement statement = connection.prepareStatement(sql);
        ResultSet result = statement.executeQuery()) {
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          Object value = result.getObject(i);
          row.add(
              value instanceof BigDecimal number
                  ? number.stripTrailingZeros().toPlainString()
                  : String.valueOf(value));
        }
        rows.add(row);
      }
    }
    return rows;
  }
}
