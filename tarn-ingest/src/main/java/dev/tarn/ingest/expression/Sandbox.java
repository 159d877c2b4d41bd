package dev.tarn.ingest.expression;

import static java.util.Objects.requireNonNull;

import jakarta.el.ELContext;
import jakarta.el.ELException;
import jakarta.el.ELResolver;
import jakarta.el.FunctionMapper;
import jakarta.el.ImportHandler;
import jakarta.el.VariableMapper;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that an expression can reach: the listed functions, parameters, and the items of lists and
 * maps. The resolvers that reach classes, fields and methods are never installed.
 */
final class Sandbox extends ELContext {
  private static final Map<String, Method> FUNCTIONS = new HashMap<>();

  static {
    Map.of(
            "record:", RecordFunctions.class,
            "str:", TextFunctions.class,
            "time:", TimeFunctions.class,
            "math:", MathFunctions.class)
        .forEach(
            (prefix, functions) ->
                Stream.of(functions.getMethods())
                    .filter(method -> method.getDeclaringClass() == functions)
                    .forEach(method -> FUNCTIONS.put(prefix + method.getName(), method)));
    Map.of(
            "YYYY",
            "year",
            "YY",
            "shortYear",
            "MM",
            "month",
            "DD",
            "day",
            "hh",
            "hour",
            "mm",
            "minute",
            "ss",
            "second")
        .forEach(
            (name, function) ->
                FUNCTIONS.put(":" + name, requireNonNull(FUNCTIONS.remove("time:" + function))));
  }

  private final ELResolver resolver;

  Sandbox(Map<String, String> parameters) {
    this.resolver = new DataResolver(parameters);
  }

  @Override
  public ELResolver getELResolver() {
    return resolver;
  }

  @Override
  public FunctionMapper getFunctionMapper() {
    return new FunctionMapper() {
      @Override
      public Method resolveFunction(String prefix, String name) {
        Method function = FUNCTIONS.get(prefix + ":" + name);
        if (function == null) {
          throw new ELException(
              "there is no function " + (prefix.isEmpty() ? name : prefix + ":" + name));
        }
        return function;
      }
    };
  }

  @Override
  public @Nullable VariableMapper getVariableMapper() {
    return null;
  }

  @Override
  public ImportHandler getImportHandler() {
    throw new ELException("an expression cannot use Java classes");
  }

  private static final class DataResolver extends ELResolver {
    private final Map<String, String> parameters;

    DataResolver(Map<String, String> parameters) {
      this.parameters = parameters;
    }

    @Override
    public @Nullable Object getValue(ELContext context, @Nullable Object base, Object property) {
      context.setPropertyResolved(true);
      if (base instanceof Map<?, ?> map) {
        return map.get(property.toString());
      }
      if (base instanceof List<?> list && property instanceof Number index) {
        return index.intValue() >= 0 && index.intValue() < list.size()
            ? list.get(index.intValue())
            : null;
      }
      if (base != null) {
        throw new ELException("an expression cannot read the Java property " + property);
      }
      if (!parameters.containsKey(property.toString()) && !property.equals("NULL")) {
        throw new ELException("there is no parameter " + property + ": give it with --parameter");
      }
      return parameters.get(property.toString());
    }

    @Override
    public Object invoke(
        ELContext context, Object base, Object method, Class<?>[] types, Object[] arguments) {
      throw new ELException("an expression cannot call the Java method " + method);
    }

    @Override
    public void setValue(ELContext context, Object base, Object property, Object value) {
      throw new ELException("an expression cannot assign to " + property + ": compare with ==");
    }

    @Override
    public boolean isReadOnly(ELContext context, Object base, Object property) {
      return true;
    }

    @Override
    public @Nullable Class<?> getType(ELContext context, Object base, Object property) {
      return null;
    }

    @Override
    public Class<?> getCommonPropertyType(ELContext context, Object base) {
      return Object.class;
    }
  }
}
