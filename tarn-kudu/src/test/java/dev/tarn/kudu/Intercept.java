package dev.tarn.kudu;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.RemoteTables;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableWriter;
import dev.tarn.kudu.write.KuduWriter;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Stands in front of a real object, to change or break some of its calls. */
final class Intercept {
  private Intercept() {}

  interface Handler {
    /** May change the arguments before it proceeds. */
    Object handle(String method, Object[] arguments, Proceed proceed) throws Throwable;
  }

  interface Proceed {
    Object call() throws Throwable;
  }

  static <T> T of(Class<T> type, T real, Handler handler) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            real.getClass().getInterfaces(),
            (proxy, method, given) -> {
              Object[] arguments = given == null ? new Object[0] : given;
              return handler.handle(
                  method.getName(),
                  arguments,
                  () -> {
                    try {
                      return method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                      throw e.getCause();
                    }
                  });
            }));
  }

  /**
   * A table whose writers die at their commit, as in a killed process: what they sent stays in
   * Kudu.
   */
  static Table dyingAtCommit(Table table, BooleanSupplier dies) {
    return of(
        Table.class,
        table,
        (method, arguments, proceed) -> {
          Object result = proceed.call();
          return result instanceof KuduWriter writer ? dying(writer, dies) : result;
        });
  }

  private static TableWriter dying(KuduWriter writer, BooleanSupplier dies) {
    return of(
        TableWriter.class,
        writer,
        (method, arguments, proceed) -> {
          if (method.startsWith("commit") && dies.getAsBoolean()) {
            writer.abandon();
            throw new TarnException(ErrorCode.CANCELLED, "killed");
          }
          return proceed.call();
        });
  }

  /** A store whose Kudu tables are {@link #dyingAtCommit}. */
  static Store dyingAtCommit(Store store, BooleanSupplier dies) {
    Handler tables =
        (method, arguments, proceed) -> {
          Object result = proceed.call();
          return method.equals("table")
              ? ((Optional<?>) result).map(table -> dyingAtCommit((Table) table, dies))
              : method.equals("tables") || method.equals("ownTables")
                  ? ((List<?>) result)
                      .stream().map(table -> dyingAtCommit((Table) table, dies)).toList()
                  : result;
        };
    return of(
        Store.class,
        store,
        (method, arguments, proceed) ->
            method.equals("remoteTables")
                ? of(RemoteTables.class, (RemoteTables) proceed.call(), tables)
                : tables.handle(method, arguments, proceed));
  }
}
