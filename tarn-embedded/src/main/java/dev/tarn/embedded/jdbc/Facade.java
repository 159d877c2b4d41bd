package dev.tarn.embedded.jdbc;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.engine.text.SqlStates;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.SQLSyntaxErrorException;
import java.sql.SQLTimeoutException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Shows an object through one of JDBC's interfaces, whose several hundred methods mostly do not
 * apply. A call goes to the object's public method of the same signature, one at a time for each
 * connection, and any other is refused as not supported.
 */
final class Facade implements InvocationHandler {
  private static final Set<String> FROM_ANY_THREAD = Set.of("cancel", "isClosed", "abort");
  private static final Set<String> WHEN_CLOSED = Set.of("close", "isValid");
  private static final ClassValue<Map<Method, Optional<Method>>> TARGETS =
      new ClassValue<>() {
        @Override
        protected Map<Method, Optional<Method>> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  private final Part part;
  private final Object lock;
  private final Map<Method, Optional<Method>> targets;

  /** What stands behind a facade. */
  interface Part {
    default boolean isClosed() {
      return false;
    }

    /** The answer to a method that the part does not have, if it has one all the same. */
    default Optional<Object> otherwise(Method method) {
      return Optional.empty();
    }
  }

  private Facade(Part part, Object lock) {
    this.part = part;
    this.lock = lock;
    this.targets = TARGETS.get(part.getClass());
  }

  static <T> T of(Class<T> type, Part part, Object lock) {
    return type.cast(
        Proxy.newProxyInstance(
            Facade.class.getClassLoader(), new Class<?>[] {type}, new Facade(part, lock)));
  }

  static SQLException translate(Throwable failure) {
    TarnException error = TarnException.from(failure);
    String message = error.code() + ": " + error.getMessage();
    String state = SqlStates.of(error);
    if (error.code() == ErrorCode.QUERY_TIMEOUT) {
      return new SQLTimeoutException(message, state, error);
    }
    return switch (state.substring(0, 2)) {
      case "0A" -> new SQLFeatureNotSupportedException(message, state, error);
      case "22" -> new SQLDataException(message, state, error);
      case "23" -> new SQLIntegrityConstraintViolationException(message, state, error);
      case "42" -> new SQLSyntaxErrorException(message, state, error);
      default -> new SQLException(message, state, error);
    };
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given)
      throws Throwable {
    Object[] arguments = given == null ? new Object[0] : given;
    return switch (method.getName()) {
      case "equals" -> proxy == arguments[0];
      case "hashCode" -> System.identityHashCode(proxy);
      case "toString" -> part.toString();
      case "isWrapperFor" -> ((Class<?>) arguments[0]).isInstance(proxy);
      case "unwrap" -> {
        if (!((Class<?>) arguments[0]).isInstance(proxy)) {
          throw new SQLException("This wraps no " + arguments[0]);
        }
        yield proxy;
      }
      default -> {
        if (FROM_ANY_THREAD.contains(method.getName())) {
          yield call(proxy, method, arguments);
        }
        synchronized (lock) {
          if (part.isClosed() && !WHEN_CLOSED.contains(method.getName())) {
            throw new SQLException(
                "This " + method.getDeclaringClass().getSimpleName() + " is closed", "08003");
          }
          yield call(proxy, method, arguments);
        }
      }
    };
  }

  private @Nullable Object call(Object proxy, Method method, Object[] arguments) throws Throwable {
    Optional<Method> target = targets.computeIfAbsent(method, this::find);
    if (target.isPresent()) {
      try {
        return target.get().invoke(part, arguments);
      } catch (InvocationTargetException e) {
        throw e.getCause() instanceof SQLException own
            ? own
            : translate(requireNonNull(e.getCause()));
      }
    }
    // A getter by label is the getter by number, after a look-up.
    if (proxy instanceof ResultSet rows
        && arguments.length > 0
        && arguments[0] instanceof String label
        && method.getName().startsWith("get")) {
      Class<?>[] types = method.getParameterTypes();
      types[0] = int.class;
      arguments[0] = rows.findColumn(label);
      return call(proxy, ResultSet.class.getMethod(method.getName(), types), arguments);
    }
    return part.otherwise(method)
        .orElseThrow(
            () ->
                new SQLFeatureNotSupportedException(
                    "Tarn's driver has no " + method.getName(), "0A000"));
  }

  private Optional<Method> find(Method wanted) {
    try {
      Method found = part.getClass().getMethod(wanted.getName(), wanted.getParameterTypes());
      found.setAccessible(true);
      return Optional.of(found);
    } catch (NoSuchMethodException e) {
      return Optional.empty();
    }
  }
}
